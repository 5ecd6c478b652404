package dev.slipway.addons.helm;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.common.Folders;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;

/** The private folder of one run of helm: its home, its kubeconfig and its error output. */
record Workspace(Path folder) {
  private static final int ERROR_BYTES_READ = 4 * 1024 * 1024;

  void create() throws IOException {
    Files.createDirectories(
        folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
  }

  Path write(String name, byte[] content) throws IOException {
    Path file =
        Files.createFile(
            folder.resolve(name),
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    return Files.write(file, content, StandardOpenOption.WRITE);
  }

  Path errorFile() {
    return folder.resolve("errors");
  }

  String errorOutput() {
    try (InputStream in = Files.newInputStream(errorFile())) {
      return new String(in.readNBytes(ERROR_BYTES_READ), UTF_8);
    } catch (IOException e) {
      return "";
    }
  }

  void remove() {
    Folders.remove(folder);
  }
}
