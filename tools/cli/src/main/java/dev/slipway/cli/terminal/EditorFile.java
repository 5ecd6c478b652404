package dev.slipway.cli.terminal;

import dev.slipway.cli.failure.CommandFailure;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A temporary file that the user edits. Only its owner can read it, as it may get a secret. */
public final class EditorFile {
  private final UserShell shell;
  private final Path path;

  public EditorFile(UserShell shell) {
    this.shell = shell;
    Path folder = Path.of(shell.variable("TMPDIR").orElse(System.getProperty("java.io.tmpdir")));
    try {
      this.path = Files.createTempFile(folder, "slipway-edit-", ".yaml");
    } catch (IOException e) {
      throw new CommandFailure(
          "cannot make a file in " + folder + "; set TMPDIR to a folder that you may write");
    }
  }

  public Path path() {
    return path;
  }

  /** Opens the text in the editor, and returns what was saved. */
  public String edit(String text) throws InterruptedException {
    String editor = shell.variable("KUBE_EDITOR").or(() -> shell.variable("EDITOR")).orElse("vi");
    // Through a shell, since the variable may hold options, as in "code --wait".
    ProcessBuilder command =
        new ProcessBuilder("/bin/sh", "-c", editor + " \"$1\"", "sh", path.toString())
            .directory(shell.workingDirectory().toFile())
            .inheritIO();
    command.environment().putAll(shell.environment());
    try {
      Files.writeString(path, text);
      int exitCode = command.start().waitFor();
      if (exitCode != 0) {
        throw new CommandFailure(
            "the editor (%s) exited with %d; KUBE_EDITOR or EDITOR chooses it"
                .formatted(editor, exitCode));
      }
      return Files.readString(path);
    } catch (CharacterCodingException e) {
      throw new CommandFailure("the editor did not save the file as UTF-8");
    } catch (IOException e) {
      throw new CommandFailure("cannot edit " + path + ": " + e.getMessage());
    }
  }

  /** Deletes the file if it is empty or has just this text, and returns whether it is gone. */
  public boolean deleteUnlessChangedFrom(String text) {
    try {
      return (Files.size(path) == 0 || Files.readString(path).equals(text)) && delete();
    } catch (IOException e) {
      return !Files.exists(path);
    }
  }

  public boolean delete() {
    return path.toFile().delete();
  }
}
