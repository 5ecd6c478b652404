package dev.slipway.bench.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A git repository with a work tree. */
public record GitFolder(Path path) {
  public static final String BRANCH = "main";

  public static GitFolder init(Path path) throws IOException, InterruptedException {
    GitFolder folder = new GitFolder(Files.createDirectories(path));
    folder.git("init", "--quiet", "--initial-branch=" + BRANCH);
    return folder;
  }

  /** Commits every file, and returns the commit's id. */
  public String commitAll() throws IOException, InterruptedException {
    git("add", "--all");
    git("commit", "--quiet", "--no-gpg-sign", "--message=Change");
    return git("rev-parse", "HEAD").strip();
  }

  /** Packs the objects, as a git server does. */
  public void pack() throws IOException, InterruptedException {
    git("repack", "-a", "-d", "--quiet");
  }

  private String git(String... arguments) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of("git", "-C", path.toString()));
    for (String setting :
        List.of("user.name=Benchmark", "user.email=benchmark@example.com", "gc.auto=0")) {
      command.addAll(List.of("-c", setting));
    }
    command.addAll(List.of(arguments));
    return Subprocess.run(command.toArray(String[]::new));
  }
}
