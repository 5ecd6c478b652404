package dev.slipway.cli.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assumptions.assumeThatCode;

import com.exceptionfactory.jagged.x25519.X25519KeyPairGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.cli.printer.Samples;
import dev.slipway.model.Desired;
import dev.slipway.model.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackupFileTest {
  private static final byte[] DUMP = "the database".getBytes(UTF_8);

  @TempDir Path folder;

  @Test
  void holdsSlipwaysSecretsAndThoseThatASpecNamesButNoRequestToRestoreEtcd() {
    ObjectNode spec = Json.object().put("text", "password: ${login/password}");
    spec.putObject("secretRef").put("name", "git.key");
    Desired resource = Desired.of("Application", Samples.lab(1, Samples.ready(1)).metadata(), spec);

    SavedNamespace saved =
        SavedNamespace.of(
            "default",
            "uid",
            List.of(
                secret("edge-secrets", "slipway", "secrets.yaml"),
                secret("edge-restore", "slipway", "request"),
                secret("git.key", "", "key"),
                secret("login", "", "password"),
                secret("git", "Helm", "key")),
            List.of(resource));

    assertThat(saved.secrets())
        .map(SavedNamespace::nameOf)
        .containsExactly("edge-secrets", "git.key", "login");
    assertThat(saved.secrets().get(0).path("metadata").fieldNames())
        .toIterable()
        .containsExactly("name", "labels");
  }

  @Test
  void isPrivateAndReadsBackAsItWasWritten() throws IOException {
    Path file = written(BackupFile.FORMAT);

    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
    assertThat(dumpIn(file)).isEqualTo(DUMP);
    assertThatThrownBy(() -> new BackupWriter(file, List.of()))
        .hasMessageContaining("never written over");
  }

  @Test
  void isRefusedIfItIsCutShortOrAnyByteOfItsDataHasChanged() throws IOException {
    Path file = written(BackupFile.FORMAT);
    byte[] whole = Files.readAllBytes(file);

    for (int length : List.of(0, 20, 100, whole.length - 160)) {
      Files.write(file, Arrays.copyOf(whole, length));
      assertThatThrownBy(() -> BackupRestorer.from(file, List.of()))
          .hasMessageContaining("is damaged");
    }
    whole[whole.length - 165] ^= 1;
    Files.write(file, whole);
    assertThatThrownBy(() -> BackupRestorer.from(file, List.of()))
        .hasMessageContaining("is damaged");
  }

  @Test
  void ofALaterFormatIsRefused() throws IOException {
    Path file = written(BackupFile.FORMAT + 1);

    assertThatThrownBy(() -> BackupRestorer.from(file, List.of()))
        .hasMessageContaining("has the format 2");
  }

  @Test
  void encryptedOpensWithTheKeyOfAnyRecipientAndNoOther() throws Exception {
    List<KeyPair> keys = List.of(newKey(), newKey());
    Path file = encrypted(DUMP, keys);
    Path stranger = fileOf(newKey());

    for (KeyPair key : keys) {
      assertThat(dumpIn(file, stranger, fileOf(key))).isEqualTo(DUMP);
    }
    assertThatThrownBy(() -> dumpIn(file, stranger)).hasMessageContaining("not encrypted to any");
    assertThatThrownBy(() -> dumpIn(file)).hasMessageContaining("is encrypted. Name the file");
    assertThatThrownBy(() -> dumpIn(written(BackupFile.FORMAT), stranger))
        .hasMessageContaining("takes no --identity");
  }

  @Test
  void encryptedIsRefusedWhereverItIsCutShortOrChanged() throws Exception {
    KeyPair key = newKey();
    List<Path> identity = List.of(fileOf(key));
    Path file = encrypted(noise(), List.of(key));
    byte[] whole = Files.readAllBytes(file);
    // The header of one recipient with the nonce, and a chunk with its tag.
    int header = 184;
    int chunk = 65_552;

    for (int length :
        List.of(22, 30, 100, 150, 170, header, header + chunk, 100_000, whole.length - 1)) {
      Files.write(file, Arrays.copyOf(whole, length));
      assertThatThrownBy(() -> BackupRestorer.from(file, identity), "cut at %d", length)
          .hasMessageContaining("is damaged");
    }
    whole[whole.length - 1] ^= 1;
    Files.write(file, whole);
    assertThatThrownBy(() -> BackupRestorer.from(file, identity))
        .hasMessageContaining("is damaged");
  }

  @Test
  void aKeyInTheWrongPlaceIsRefusedAndNotRepeated() throws Exception {
    KeyPair key = newKey();
    String secret = key.getPrivate().toString();
    Path file = encrypted(DUMP, List.of(key));

    for (String recipient :
        List.of(secret, "", "age1", "ssh-ed25519 AAAA", key.getPublic().toString() + "q")) {
      assertThatThrownBy(() -> new BackupWriter(folder.resolve("new"), List.of(recipient)))
          .hasMessageStartingWith("--recipient: ")
          .hasMessageNotContaining(secret);
    }
    for (Path identity :
        List.of(
            folder.resolve(secret),
            file,
            Files.writeString(folder.resolve("empty"), "# nothing"),
            Files.writeString(folder.resolve("public"), key.getPublic().toString()),
            Files.writeString(folder.resolve("mistyped"), secret + "Q"))) {
      assertThatThrownBy(() -> dumpIn(file, identity))
          .hasMessageStartingWith("--identity: ")
          .hasMessageNotContaining(secret);
    }
  }

  @Test
  void ageItselfReadsWhatSlipwayEncryptsAndTheOtherWayRound() throws Exception {
    PipedProgram age = new PipedProgram(Path.of("age"), List.of(), Map.of());
    PipedProgram keygen = new PipedProgram(Path.of("age-keygen"), List.of(), Map.of());
    assumeThatCode(() -> age.run("--version")).as("age is on PATH").doesNotThrowAnyException();
    Path key = folder.resolve("key.txt");
    keygen.run("-o", key.toString());
    String recipient = keygen.run("-y", key.toString()).strip();
    byte[] dump = noise();
    Path zip = folder.resolve("decrypted.zip");

    Path ours = written("ours.age", BackupFile.FORMAT, dump, List.of(recipient));
    age.run("--decrypt", "-i", key.toString(), "-o", zip.toString(), ours.toString());
    assertThat(dumpIn(zip)).isEqualTo(dump);

    for (String armor : List.of("--armor=false", "--armor=true")) {
      Path theirs = folder.resolve("theirs" + armor);
      age.run(armor, "-r", recipient, "-o", theirs.toString(), zip.toString());
      assertThat(dumpIn(theirs, key)).isEqualTo(dump);
    }
  }

  private static byte[] dumpIn(Path file, Path... identities) throws IOException {
    var dump = new ByteArrayOutputStream();
    assertThat(BackupFile.read(file, AgeEncryption.Identities.in(List.of(identities)), dump))
        .isEqualTo(contents(BackupFile.FORMAT));
    return dump.toByteArray();
  }

  /** It does not compress, and so fills several chunks. */
  private static byte[] noise() {
    byte[] noise = new byte[200_000];
    new Random(1).nextBytes(noise);
    return noise;
  }

  private static KeyPair newKey() throws GeneralSecurityException {
    return new X25519KeyPairGenerator().generateKeyPair();
  }

  private Path fileOf(KeyPair key) throws IOException {
    return Files.writeString(
        Files.createTempFile(folder, "key", ".txt"),
        "# a comment\r\n" + key.getPrivate().toString() + "\r\n");
  }

  private Path encrypted(byte[] dump, List<KeyPair> keys) throws IOException {
    List<String> recipients = keys.stream().map(key -> key.getPublic().toString()).toList();
    return written("backup.zip.age", BackupFile.FORMAT, dump, recipients);
  }

  private Path written(int format) throws IOException {
    return written("backup.zip", format, DUMP, List.of());
  }

  private Path written(String name, int format, byte[] dump, List<String> recipients)
      throws IOException {
    Path file = folder.resolve(name);
    BackupFile.write(
        file, AgeEncryption.Recipients.of(recipients), contents(format), out -> out.write(dump));
    return file;
  }

  private static BackupFile.Contents contents(int format) {
    return new BackupFile.Contents(
        format,
        Instant.EPOCH,
        List.of("gateway"),
        List.of(new SavedNamespace("default", "uid", List.of(secret("a", "slipway", "key")))));
  }

  private static JsonNode secret(String name, String manager, String key) {
    ObjectNode secret = Json.object();
    ObjectNode metadata =
        secret.putObject("metadata").put("name", name).put("resourceVersion", "7");
    metadata.putObject("labels").put("app.kubernetes.io/managed-by", manager);
    metadata.putArray("ownerReferences").addObject().put("uid", "owner");
    secret.putObject("data").put(key, "eA==");
    return secret;
  }
}
