package dev.slipway.compatibility.folder;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.servers.UserFolders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Finds paths of the recording machine, which must not be committed with a release. */
public record LocalPathCheck(List<String> paths) {
  public static LocalPathCheck ofThisMachine(Path checkout, Path site) {
    return new LocalPathCheck(
        Stream.of(
                checkout.toString(),
                site.toString(),
                UserFolders.cache(System.getenv()).toString(),
                System.getProperty("user.home") + "/",
                System.getProperty("java.home"))
            .filter(path -> path.length() > 2)
            .toList());
  }

  /** Searches the bytes of every file. */
  public List<String> foundUnder(Path folder) throws IOException {
    List<String> found = new ArrayList<>();
    try (Stream<Path> all = Files.walk(folder)) {
      for (Path file : all.filter(Files::isRegularFile).sorted().toList()) {
        String bytes = new String(Files.readAllBytes(file), ISO_8859_1);
        paths.stream()
            .filter(path -> bytes.contains(new String(path.getBytes(UTF_8), ISO_8859_1)))
            .forEach(path -> found.add(path + " in " + folder.relativize(file)));
      }
    }
    return found;
  }
}
