package dev.slipway.compatibility.folder;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalPathCheckTest {
  @Test
  void findsAPathAmidBinaryData(@TempDir Path folder) throws IOException {
    Files.write(folder.resolve("table"), "\0\377/srv/checkout/docs\0".getBytes(ISO_8859_1));
    Files.writeString(folder.resolve("text"), "/var/lib/etcd");

    assertThat(LocalPathCheck.ofThisMachine(Path.of("/srv/checkout"), folder).foundUnder(folder))
        .containsExactly("/srv/checkout in table");
  }
}
