package dev.slipway.reconciler.render;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import dev.slipway.model.yaml.Documents;
import dev.slipway.servers.toolchain.Tool;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SopsTest extends SourceFixture {
  private static final String WITH_KEY = "decryptionSecretRef: {name: age}";
  private static final String ONLY_VALUES = "--encrypted-regex=^(data|stringData)$";
  private static final String SECRET =
      """
      apiVersion: v1
      kind: Secret
      metadata:
        name: %s
        labels: {enabled: "on", since: "2024-01-02"}
      immutable: false
      stringData:
        # Of the database.
        password: hunter2
      """;

  private final AgeKey key = AgeKey.generate();

  @BeforeEach
  void storeKey() {
    secret(
        "age",
        Map.of("keys.txt", "# made today\n" + AgeKey.generate().secret() + "\n" + key.secret()));
  }

  @Test
  void decryptsYamlAndJsonWithTheSecretsKey() throws Exception {
    String two = SECRET.formatted("a") + "---\n" + SECRET.formatted("b");
    repository
        .write("a.yaml", "\uFEFF" + encrypted("a.yaml", two, ONLY_VALUES).replace("\n", "\r\n"))
        .write(
            "c.json",
            encrypted("c.json", Json.text(Documents.read(SECRET.formatted("c")).get(0).content())));
    assertThat(render(git(WITH_KEY)).manifests())
        .hasSize(3)
        .allSatisfy(
            secret -> assertThat(secret.json()).contains(base64("hunter2")).doesNotContain("sops"));
    assertThat(folder.resolve("work/rendering")).isEmptyDirectory();
  }

  @Test
  void decryptsForAKustomizationAndWithholdsItsComplaints() throws Exception {
    String kustomization =
        "{resources: [a.yaml%s], namePrefix: my-, secretGenerator: [{name: made, envs: [db.env], files: [tls.key]}]}";
    repository
        .write("a.yaml", encrypted("a.yaml", SECRET.formatted("a"), ONLY_VALUES))
        .write("db.env", encrypted("db.env", "USER=shop\n"))
        .write("tls.key", encrypted("tls.key", "any bytes"))
        .write("kustomization.yaml", kustomization.formatted(""));
    String source = git(WITH_KEY);
    assertThat(object(source, "my-a").at("/data/password").asText()).isEqualTo(base64("hunter2"));
    JsonNode made = object(source, "my-made").path("data");
    assertThat(made.path("USER").asText()).isEqualTo(base64("shop"));
    assertThat(made.path("tls.key").asText()).isEqualTo(base64("any bytes"));

    repository.write("kustomization.yaml", kustomization.formatted(", a.yaml"));
    assertFault(git(WITH_KEY)).contains("its message is withheld");
    repository.write("kustomization.yaml", "configMapGenerator: [{name: a, envs: [db.env]}]");
    assertFault(git(WITH_KEY)).contains("db.env is encrypted with SOPS, which only Secrets");
    assertThat(folder.resolve("work/rendering")).isEmptyDirectory();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"encrypted_comment_regex: Of the database", "unencrypted_comment_regex: plain"})
  void commentsMaySayWhatIsEncrypted(String rule) throws Exception {
    Files.writeString(
        folder.resolve(".sops.yaml"),
        "creation_rules: [{age: " + key.recipient() + ", " + rule + "}]");
    String secret = SECRET.formatted("a").replace("metadata:", "# plain\nmetadata:");
    repository.write(
        "a.yaml", encrypted("a.yaml", secret + "---\n" + secret.replace("name: a", "name: b")));
    assertThat(repository.folder().resolve("a.yaml")).content().contains(rule);

    assertThat(object(git(WITH_KEY), "b").at("/data/password").asText())
        .isEqualTo(base64("hunter2"));
  }

  @Test
  void anEncryptedFileIsNeverAppliedAsItIs() throws Exception {
    String sealed = encrypted("a.yaml", SECRET.formatted("a"), ONLY_VALUES);
    repository.write("a.yaml", sealed);
    String withKey = git(WITH_KEY);
    Rendering held = render(withKey);
    assertFault(withKey.replace(WITH_KEY, ""))
        .contains("a.yaml is encrypted with SOPS, and the Application names no key");
    assertThat(held.manifests()).hasSize(1);

    repository.write("a.yaml", sealed.replace("name: a", "name: b"));
    assertFault(git(WITH_KEY)).contains("Cannot decrypt a.yaml: its MAC does not match");
    repository.write("a.yaml", sealed.substring(0, sealed.indexOf("sops:")));
    assertFault(git(WITH_KEY)).contains("has lost its sops section");
    repository.write(
        "a.yaml", encrypted("a.yaml", SECRET.formatted("a").replace("Secret", "Widget")));
    assertFault(git(WITH_KEY)).contains("only Secrets");
  }

  @Test
  void aKeyThatDoesNotFitIsAnErrorAndNoOtherKeyServiceIsCalled() throws Exception {
    try (WebServer vault = new WebServer(false)) {
      vault.serve("/", "application/json", "{}".getBytes(UTF_8));
      String other =
          "sops:\n    hc_vault: [{vault_address: '%s', engine_path: a, key_name: b, created_at: '2024-01-02T00:00:00Z', enc: c}]\n";
      repository.write(
          "a.yaml",
          encrypted("a.yaml", SECRET.formatted("a"))
              .replace("sops:\n", other.formatted(vault.url())));
      assertThat(names(git(WITH_KEY))).containsExactly("a");
      secret("age", Map.of("keys.txt", AgeKey.generate().secret()));
      assertFault(git(WITH_KEY)).contains("no age key of spec.source.git.decryptionSecretRef fits");
      assertThat(vault.fetches).hasValue(0);
    }
  }

  private String encrypted(String name, String clear, String... flags) throws Exception {
    List<String> arguments = new ArrayList<>(List.of("encrypt", "--age=" + key.recipient()));
    arguments.addAll(List.of(flags));
    arguments.add(Files.writeString(folder.resolve(name), clear).toString());
    return run(Tool.SOPS, arguments.toArray(String[]::new));
  }

  private static String base64(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
  }
}
