package dev.slipway.reconciler.source.git;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.eclipse.jgit.api.Git;
import org.eclipse.jgit.api.errors.GitAPIException;
import org.eclipse.jgit.util.FS;

/** A real git repository with a work tree. */
public final class TestRepository {
  static {
    // JGit probes the first folder it sees from another thread, which must not be a test's own.
    FS.FileStoreAttributes.setBackground(true);
    FS.getFileStoreAttributes(Path.of(System.getProperty("java.io.tmpdir")));
  }

  private final Path folder;

  public TestRepository(Path folder) {
    this.folder = folder;
    try {
      Git.init().setDirectory(folder.toFile()).setInitialBranch("main").call().close();
    } catch (GitAPIException e) {
      throw new IllegalStateException(e);
    }
  }

  public Path folder() {
    return folder;
  }

  public String url() {
    return folder.toUri().toString();
  }

  public TestRepository write(String file, String content) throws IOException {
    Files.createDirectories(folder.resolve(file).getParent());
    Files.writeString(folder.resolve(file), content);
    return this;
  }

  public TestRepository remove(String file) throws IOException {
    Files.delete(folder.resolve(file));
    return this;
  }

  public Git open() throws IOException {
    return Git.open(folder.toFile());
  }

  public String commit() throws IOException, GitAPIException {
    try (Git git = open()) {
      git.add().addFilepattern(".").call();
      return git.commit().setAll(true).setSign(false).setMessage("Change").call().name();
    }
  }
}
