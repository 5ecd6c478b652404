package dev.slipway.reconciler.render;

import dev.slipway.reconciler.source.git.TestRepository;
import java.io.IOException;
import org.apache.sshd.server.command.AbstractCommandSupport;
import org.eclipse.jgit.api.Git;
import org.eclipse.jgit.transport.UploadPack;

/** What an SSH server runs for a fetch. */
class UploadPackCommand extends AbstractCommandSupport {
  private final TestRepository repository;

  UploadPackCommand(TestRepository repository) {
    super("git-upload-pack", null);
    this.repository = repository;
  }

  @Override
  public void run() {
    try (Git git = repository.open();
        UploadPack pack = new UploadPack(git.getRepository())) {
      pack.upload(getInputStream(), getOutputStream(), getErrorStream());
      onExit(0);
    } catch (IOException e) {
      onExit(1);
    }
  }
}
