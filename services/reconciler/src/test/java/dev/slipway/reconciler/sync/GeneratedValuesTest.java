package dev.slipway.reconciler.sync;

import static dev.slipway.reconciler.sync.TestCluster.CONFIG_MAP;
import static dev.slipway.reconciler.sync.TestCluster.DEPLOYMENT;
import static dev.slipway.reconciler.sync.TestCluster.SECRET;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.controller.Report;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.model.Action;
import dev.slipway.model.Json;
import dev.slipway.model.preview.Preview.Change;
import dev.slipway.model.preview.Preview.Impact;
import dev.slipway.reconciler.render.SourceFollower;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Year;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.bouncycastle.crypto.generators.OpenBSDBCrypt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GeneratedValuesTest extends ChartFixture {
  private static final String RANDOM = "{{ $password := randAlphaNum 16 }}";
  private static final String LOOKED_UP =
      """
      {{ $old := lookup "v1" "Secret" .Release.Namespace "db" }}
      {{ $password := dig "data" "password" (randAlphaNum 16 | b64enc) $old | b64dec }}""";
  private static final String SECRET_TEMPLATE =
      """
      %s
      apiVersion: v1
      kind: Secret
      metadata: {name: db}
      stringData:
        password: {{ $password | quote }}
        url: postgres://shop:{{ $password }}@db:{{ .Values.port | default 5432 }}/shop
        {{- if .Values.more }}
        copy: password={{ $password }}
        {{- end }}
      """;
  private static final String WEB =
      deployment("web")
          .replace(
              "creationTimestamp: null",
              "annotations: {checksum: {{ include \"db/templates/secret.yaml\" . | sha256sum | quote }} }");

  @ParameterizedTest
  @ValueSource(strings = {RANDOM, LOOKED_UP})
  void aPasswordAndItsChecksumStayUntilTheChartReallyChanges(String source) throws Throwable {
    install(source);
    String password = valueOf("db", "password");
    String checksum = checksum();
    long runs = helmRuns();

    assertThat(
            writesOf(
                () -> {
                  repository.write("README.md", "Hello");
                  assertThat(push()).isEqualTo(shop.status().revision());
                  define("unrelated-" + ns + ".example.com");
                  shop.sync();
                  assertThat(helmRuns()).isEqualTo(runs);
                  repository.write("deploy/README.md", "Hello");
                  push();
                  restart(shop);
                }))
        .isEmpty();
    assertThat(shop.preview(shop.source)).isEmpty();
    assertThat(shop.status().history()).hasSize(1);

    push("{port: 6543, more: true}");
    assertThat(valueOf("db", "password")).hasSize(16).isEqualTo(password);
    assertThat(valueOf("db", "url")).isEqualTo("postgres://shop:" + password + "@db:6543/shop");
    assertThat(valueOf("db", "copy")).isEqualTo("password=" + password);
    assertThat(checksum()).isNotEqualTo(checksum);
    assertThat(writesOf(() -> restart(shop))).isEmpty();
    assertThat(shop.stored() + shop.results + shop.report)
        .doesNotContain(password, base64(password));
  }

  @ParameterizedTest
  @ValueSource(strings = {RANDOM, LOOKED_UP})
  void takingOverFromHelmKeepsThePasswordAndThePodsAndRunsNoInstallHook(String source)
      throws Exception {
    template("secret", SECRET_TEMPLATE.formatted(source));
    template("web", WEB);
    personInstalls();
    String password = valueOf("db", "password");
    String checksum = checksum();
    template("seed", job("seed", "helm.sh/hook: pre-install"));

    push();
    assertThat(shop.changes()).contains("updated db", "filtered seed");
    restart(shop);

    assertThat(valueOf("db", "password")).isEqualTo(password);
    assertThat(checksum()).isEqualTo(checksum);
  }

  @ParameterizedTest
  @ValueSource(strings = {RANDOM, LOOKED_UP})
  void aLostValueIsMadeAnewOnlyAfterApprovalAndReportedUntilAllAreRenewed(String source)
      throws Exception {
    install(source);
    String first = valueOf("db", "password");
    cluster.delete(SECRET, ns, "db");
    shop.until(() -> valueOf("db", "password").equals(first));

    whileDown(() -> cluster.delete(SECRET, ns, "db"));
    shop.awaitReason("GeneratedValueLost");
    restart(shop);
    assertThat(shop.report.toString())
        .contains("password of Secret db", "Put it back", "slipway approve", "--regenerate");
    assertThat(shop.preview(shop.source)).extracting(Change::impact).containsExactly(Impact.HELD);
    assertThat(cluster.uid(SECRET, ns, "db") + notice()).isEmpty();

    shop.approve();
    shop.until(() -> !valueOf("db", "password").isEmpty());
    String second = valueOf("db", "password");
    restart(shop);
    assertThat(second).isNotEqualTo(first);
    assertThat(notice()).contains("password of Secret db was lost", "--regenerate");

    whileDown(() -> cluster.delete(SECRET, ns, "db"));
    shop.awaitReason("GeneratedValueLost");
    String checksum = checksum();
    shop.act(Action.Verb.REGENERATE, List.of(), null);
    shop.until(() -> !checksum().equals(checksum) && !valueOf("db", "password").isEmpty());
    String third = valueOf("db", "password");
    restart(shop);
    assertThat(valueOf("db", "url")).contains(":" + third + "@");
    assertThat(notice()).isEmpty();
  }

  @Test
  void aLostKeyHoldsItsHashAndANewCommitUntilItIsPutBack() throws Exception {
    template(
        "secret",
        RANDOM
            + """

            {apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: {{ quote $password }}, {{ .Values.key }}: x}}
            ---
            {apiVersion: v1, kind: Secret, metadata: {name: auth}, stringData: {hash: {{ bcrypt $password | quote }} }}""");
    push("key: one");
    String password = valueOf("db", "password");
    String hash = valueOf("auth", "hash");

    whileDown(() -> cluster.patch(SECRET, ns, "db", "data: {password: null}"));
    shop.awaitReason("GeneratedValueLost");
    template("map", configMap("a"));
    push("key: two");
    assertThat(shop.report.readiness().reason()).isEqualTo("GeneratedValueLost");
    assertThat(valueOf("db", "password") + colourOf("a")).isEmpty();
    assertThat(valueOf("auth", "hash")).isEqualTo(hash);

    cluster.patch(SECRET, ns, "db", "data: {password: " + base64(password) + "}");
    shop.awaitReason("Ready");
    assertThat(List.of(valueOf("db", "password"), valueOf("auth", "hash"), valueOf("db", "two")))
        .containsExactly(password, hash, "x");
    assertThat(notice()).isEmpty();
  }

  @Test
  void aHookSecretLosesNoGeneratedKeyWithoutApproval() throws Exception {
    template(
        "secret",
        "{apiVersion: v1, kind: Secret, metadata: {name: db, annotations: {helm.sh/hook: 'pre-install,pre-upgrade'}}, stringData: { {{ .Values.key }}: {{ randAlpha 16 | quote }} }}");
    template("map", configMap("a").replace("blue", "{{ .Values.colour }} "));
    push("{key: password, colour: blue}");
    String password = valueOf("db", "password");

    repository.write("deploy/values.yaml", "{key: other, colour: red}").commit();
    assertThat(shop.preview(shop.source).toString()).contains("drop the generated key password");
    shop.sync();
    restart(shop);
    assertThat(shop.report.readiness().reason()).isEqualTo("ReplacementHeld");
    assertThat(List.of(valueOf("db", "password"), colourOf("a"))).containsExactly(password, "blue");
    shop.approve();
    shop.until(() -> colourOf("a").equals("red"));
    assertThat(valueOf("db", "password")).isEmpty();

    cluster.delete(SECRET, ns, "db");
    push("{key: other, colour: green}");
    assertThat(shop.report.readiness().reason()).isEqualTo("GeneratedValueLost");
    assertThat(cluster.uid(SECRET, ns, "db")).isEmpty();
    shop.approve();
    shop.until(() -> colourOf("a").equals("green"));
    assertThat(valueOf("db", "other")).hasSize(16);
  }

  @Test
  void whatIsEncryptedFollowsItsKeyAndItsTextAndNothingElse() throws Throwable {
    template(
        "secret",
        RANDOM
            + """

            apiVersion: v1
            kind: Secret
            metadata: {name: db}
            data:
              bytes: {{ encryptAES "in-the-chart" .Values.text }}
            stringData:
              password: {{ quote $password }}
              given: {{ encryptAES .Values.with (print .Values.text ":" $password) | quote }}
              made: {{ encryptAES $password .Values.text | quote }}
            """);
    push("{with: one, text: first}");
    String password = valueOf("db", "password");
    assertThat(writesOf(() -> restart(shop))).isEmpty();

    push("{with: one, text: second}");
    String made = valueOf("db", "made");
    assertThat(decrypted(password, made)).isEqualTo("second");
    assertThat(decrypted("one", valueOf("db", "given"))).isEqualTo("second:" + password);
    assertThat(decrypted("in-the-chart", cluster.get(SECRET, ns, "db").at("/data/bytes").asText()))
        .isEqualTo("second");

    push("{with: two, text: second}");
    assertThat(decrypted("two", valueOf("db", "given"))).isEqualTo("second:" + password);
    assertThat(valueOf("db", "made")).isEqualTo(made);
    assertThat(writesOf(() -> restart(shop))).isEmpty();
    assertThat(notice()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"(sha256sum \"key\") \"text\"", "\"key\" (randAlpha 9)"})
  void aCiphertextWhoseInputsAreNotFoundIsKeptAndSaidToBeInDoubt(String inputs) throws Throwable {
    template(
        "secret",
        "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {sealed: {{ encryptAES %s | quote }} }}"
            .formatted(inputs));
    push();

    assertThat(writesOf(() -> restart(shop))).isEmpty();
    assertThat(
            List.of(
                notice(), shop.report.readiness().message(), shop.preview(shop.source).toString()))
        .allMatch(text -> text.contains("sealed of Secret db may be encrypted"));
  }

  @Test
  void aChangeToLettersThatTouchAGeneratedValueIsAppliedOrElseSaid() throws Throwable {
    template(
        "secret",
        RANDOM
            + """

            apiVersion: v1
            kind: Secret
            metadata: {name: db}
            stringData:
              copy: {{ .Values.copy }}{{ $password }}
              password: {{ quote $password }}
              token: {{ .Values.token }}{{ randAlpha 12 }}
            """);
    push("{copy: one, token: live}");
    String password = valueOf("db", "password");
    String token = valueOf("db", "token");
    assertThat(writesOf(() -> restart(shop))).isEmpty();

    push("{copy: three, token: live}");
    assertThat(valueOf("db", "copy")).isEqualTo("three" + password);
    push("{copy: '', token: live}");
    assertThat(valueOf("db", "copy")).isEqualTo(password);
    assertThat(notice()).isEmpty();

    for (String letters : List.of("test", "''")) {
      repository.write("deploy/values.yaml", "{copy: '', token: " + letters + "}").commit();
      String diff = shop.preview(shop.source).toString();
      shop.sync();
      assertThat(List.of(diff, notice(), shop.report.readiness().message()))
          .allMatch(text -> text.contains("token of Secret db is kept") && !text.contains(token));
    }
    push("{copy: '', token: live}");
    assertThat(valueOf("db", "token")).isEqualTo(token);
    assertThat(notice()).isEmpty();
  }

  @Test
  void aRenderingThatLastsIsNotBlamedOnGit() throws Exception {
    template("map", configMap("a"));
    repository.commit();
    Path go = folder.resolve("go");
    Files.writeString(
        folder.resolve("helm"),
        "#!/bin/sh\nfor i in $(seq 300); do [ -e '%s' ] || sleep 0.1; done\nexec '%s' \"$@\"\n"
            .formatted(go, HELM));

    shop.wake();
    shop.awaitReason("Rendering");

    Files.createFile(go);
    shop.awaitReason("Ready");
  }

  @Test
  void aChartThatWantsItsPasswordBackForAnUpgradeNeedsNoSettingButAnyOtherRefusalStands()
      throws Exception {
    template("guard", "{{ if .Release.IsUpgrade }}{{ fail .Values.complaint }}{{ end }}");
    install(RANDOM);
    String password = valueOf("db", "password");

    push("{port: 1, complaint: you must provide your current passwords}");
    assertThat(valueOf("db", "url")).isEqualTo("postgres://shop:" + password + "@db:1/shop");

    repository
        .write("deploy/values.yaml", "{port: 2, complaint: go through version 2 first}")
        .commit();
    shop.askForSync();
    shop.awaitReason("RenderFailed");
  }

  @Test
  void aChangeBesideAGeneratedValueIsAppliedInAWordAndInBase64Too() throws Throwable {
    template(
        "secret",
        RANDOM
            + """

        apiVersion: v1
        kind: Secret
        metadata: {name: db}
        stringData:
          password: {{ $password | quote }}
          hook: https://example.com/{{ .Values.user }}/{{ $password }}
          login: '{"auth": "{{ printf "%s:%s" .Values.user $password | b64enc }}"}'
          token: sk-{{ randAlpha 12 }}
        """);
    push("user: alice");
    String password = valueOf("db", "password");
    shop.restartOn(
        newEngine(),
        stored -> {
          cluster.patch(SECRET, ns, "db", "stringData: {token: my.own}");
          return stored;
        });

    push("user: bob");

    assertThat(valueOf("db", "hook")).isEqualTo("https://example.com/bob/" + password);
    assertThat(valueOf("db", "login")).contains('"' + base64("bob:" + password) + '"');
    assertThat(valueOf("db", "token")).isEqualTo("my.own");
    assertThat(writesOf(() -> restart(shop))).isEmpty();
  }

  @Test
  void aRenewalThatCannotFinishRenewsNothingTwice() throws Throwable {
    install(RANDOM);
    String first = valueOf("db", "password");
    template("late", configMap("late", "slipway.dev/wave: '1'"));
    push();
    shop.act(Action.Verb.REGENERATE, List.of(), null);
    shop.until(() -> !valueOf("db", "password").equals(first));
    String second = valueOf("db", "password");
    assertThat(colourOf("late")).isEmpty();

    assertThat(writesOf(() -> restart(shop))).isEmpty();
    push("port: 1");

    assertThat(valueOf("db", "url")).isEqualTo("postgres://shop:" + second + "@db:1/shop");
  }

  @Test
  void aRenewalThatTheClusterWouldRefuseIsNotBegun() throws Exception {
    template("secret", SECRET_TEMPLATE.formatted(RANDOM) + "immutable: true");
    push();

    shop.act(Action.Verb.REGENERATE, List.of(), null);

    assertThat(shop.refusal).contains("Secret db", "cannot be changed");
    assertThat(shop.report.readiness().holds()).isTrue();
  }

  @Test
  void aGeneratedKeyIsRenamedOnlyAfterApproval() throws Exception {
    install(RANDOM);
    String password = valueOf("db", "password");
    template("secret", SECRET_TEMPLATE.formatted(RANDOM).replace(" password:", " other:"));
    repository.commit();
    assertThat(shop.preview(shop.source).toString()).contains("drop the generated key password");
    shop.sync();
    restart(shop);

    assertThat(shop.report.held().items())
        .singleElement()
        .asString()
        .startsWith("drop the generated key password");
    shop.act(Action.Verb.REGENERATE, List.of(), null);
    shop.until(() -> shop.report.readiness().message().endsWith("--regenerate waits for that too"));
    assertThat(valueOf("db", "password")).isEqualTo(password);
    shop.approve();
    shop.until(() -> valueOf("db", "password").isEmpty());
  }

  @Test
  void noRefusalAndNoDiffQuotesAGeneratedOrLookedUpValue() throws Exception {
    cluster.create(
        SECRET,
        ns,
        "someone",
        "{apiVersion: v1, kind: Secret, metadata: {name: theirs}, stringData: {key: their-first}}");
    template(
        "map",
        configMap("a")
            .replace(
                "blue",
                "{{ (lookup \"v1\" \"Secret\" .Release.Namespace \"theirs\").data.key | b64dec }} "));
    install(RANDOM);
    cluster.patch(SECRET, ns, "theirs", "stringData: {key: their-second}");
    template(
        "secret",
        SECRET_TEMPLATE.formatted(RANDOM)
            + "---\n{apiVersion: v1, kind: Service, metadata: {name: bad}, spec: {type: ExternalName, externalName: 'u:{{ $password }}@db'}}");
    repository.commit();

    String shown = shop.preview(shop.source).toString();
    shop.sync();

    assertThat(List.of(shown, shop.report.toString())).allMatch(text -> text.contains("u:***@db"));
    assertThat(shown + shop.stored() + shop.results + shop.report)
        .doesNotContain(valueOf("db", "password"), "their-first", "their-second");
  }

  @Test
  void aCaAndWhatItSignedStayTogetherAndShowInNoDiff() throws Throwable {
    template(
        "tls",
        """
        {{ $ca := genCA "ca" 365 }}{{ $cert := genSignedCert "web" nil (list (.Values.host | default "a")) 365 $ca }}
        apiVersion: v1
        kind: Secret
        metadata: {name: tls}
        data: {tls.crt: {{ $cert.Cert | b64enc }}, tls.key: {{ $cert.Key | b64enc }} }
        ---
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: trust}
        data:
          bundle: {{ $ca.Cert | b64enc }}
          config: {{ printf "port: %v\\nca: %s" (.Values.port | default 1) $ca.Cert | quote }}
        """);
    push();
    String certificate = valueOf("tls", "tls.crt");
    JsonNode trust = cluster.get(CONFIG_MAP, ns, "trust").path("data");
    assertThat(writesOf(() -> restart(shop))).isEmpty();

    repository.write("deploy/values.yaml", "{port: 2, host: b}").commit();
    assertThat(shop.preview(shop.source).toString())
        .contains("trust")
        .doesNotContain("BEGIN", "LS0t");
    shop.sync();

    JsonNode after = cluster.get(CONFIG_MAP, ns, "trust").path("data");
    assertThat(valueOf("tls", "tls.crt")).isEqualTo(certificate);
    assertThat(after.path("bundle")).isEqualTo(trust.path("bundle"));
    assertThat(after.path("config").asText())
        .isEqualTo(trust.path("config").asText().replace("port: 1", "port: 2"));
    assertThat(notice()).contains("tls.crt of Secret", "lacks a name");
  }

  @Test
  void aHashStaysWithItsPasswordAndChangesWithIt() throws Throwable {
    template(
        "auth",
        "{apiVersion: v1, kind: Secret, metadata: {name: auth}, stringData: {users: {{ htpasswd \"ann\" .Values.password | quote }} }}");
    push("password: first");
    String hash = valueOf("auth", "users");
    assertThat(writesOf(() -> restart(shop))).isEmpty();

    push("password: second");

    assertThat(valueOf("auth", "users")).isNotEqualTo(hash).startsWith("ann:");
    assertThat(
            OpenBSDBCrypt.checkPassword(
                valueOf("auth", "users").substring(4), "second".toCharArray()))
        .isTrue();
  }

  @Test
  void aDateAndAMadeUpNameLastAsLongAsTheRendering() throws Throwable {
    template(
        "job",
        job("\"seed-{{ randAlpha 5 | lower }}\"", "helm.sh/hook: 'post-install,post-upgrade'"));
    template(
        "map",
        configMap(
            "a",
            "day: '{{ now | date \"2006-01-02\" }}', second: '{{ now | unixEpoch }}', v: '{{ .Values.v }}'"));
    push();
    JsonNode first = cluster.get(CONFIG_MAP, ns, "a").at("/metadata/annotations");
    assertThat(first.path("day").asText())
        .startsWith(String.valueOf(Year.now(ZoneId.systemDefault())));

    assertThat(writesOf(() -> restart(shop))).isEmpty();

    push("v: 2");
    assertThat(cluster.get(CONFIG_MAP, ns, "a").at("/metadata/annotations/second"))
        .isNotEqualTo(first.path("second"));
    assertThat(
            shop.changes().stream().filter(line -> line.matches("created seed-\\w{5}")).distinct())
        .hasSize(2);
  }

  @Test
  void aGeneratedSecretIsPrunedOnlyAfterApprovalAndOneThatALookupLeavesOutStays() throws Throwable {
    template("map", configMap("a"));
    template(
        "secret",
        "{{ if not (lookup \"v1\" \"Secret\" .Release.Namespace \"db\") }}"
            + SECRET_TEMPLATE.formatted(RANDOM)
            + "{{ end }}");
    push();
    String password = valueOf("db", "password");
    assertThat(writesOf(() -> restart(shop))).isEmpty();
    assertThat(shop.report.readiness().holds()).isTrue();

    repository.remove("deploy/templates/secret.yaml");
    push();

    assertThat(shop.report.held().summary()).endsWith("Secret " + ns + "/db (a generated key)");
    assertThat(valueOf("db", "password")).isEqualTo(password);
  }

  @Test
  void aLookupSeesTheClusterWithTheApplicationsRightsAndItsAnswerIsAnInput() throws Exception {
    cluster.create(CONFIG_MAP, ns, "someone", configMap("theirs"));
    template(
        "map",
        configMap("a")
            .replace(
                "blue",
                "{{ (lookup \"v1\" \"ConfigMap\" .Release.Namespace \"theirs\").data.colour }} "));
    push();
    assertThat(colourOf("a")).isEqualTo("blue");

    cluster.patch(CONFIG_MAP, ns, "theirs", "data: {colour: red}");
    shop.sync();
    assertThat(colourOf("a")).isEqualTo("red");

    shop.serviceAccount = "nobody";
    shop.askForSync();
    shop.awaitReason("RenderFailed");
    assertThat(shop.report.readiness().message()).contains("forbidden", ns + ":nobody");
  }

  @Test
  void aCrdThatTheChartAsksForIsAnInputAndAnApiThatIsAwayIsNoChange() throws Throwable {
    String group = "asked-" + ns + ".example.com";
    template(
        "map",
        configMap("a")
            .replace("blue", "'{{ .Capabilities.APIVersions.Has \"" + group + "/v1/Thing\" }}'"));
    push();
    assertThat(colourOf("a")).isEqualTo("false");
    define(group);
    shop.sync();
    assertThat(colourOf("a")).isEqualTo("true");

    // An aggregated API with no Pod behind it, in place of the CRD.
    cluster.delete(ResourceType.DEFINITION, "", "things." + group);
    ResourceType services =
        new ResourceType("apiregistration.k8s.io/v1", "APIService", "apiservices", false);
    await().until(() -> cluster.get(services, "", "v1." + group).isMissingNode());
    cluster.apply(
        ns,
        "someone",
        """
        {apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.%1$s},
         spec: {group: %1$s, version: v1, groupPriorityMinimum: 1, versionPriority: 1, service: {name: none, namespace: %2$s}}}"""
            .formatted(group, ns));
    try {
      await()
          .until(
              () ->
                  cluster.kubectl.getApiGroups().getGroups().stream()
                      .anyMatch(each -> each.getName().equals(group)));
      assertThat(writesOf(() -> restart(shop))).isEmpty();
    } finally {
      cluster.delete(services, "", "v1." + group);
    }
  }

  @Test
  void whatReleaseZeroOneAppliedIsNotWrittenAgain() throws Throwable {
    // Release 0.1.0 took digests of whole objects, and stored nothing of the rendering.
    template("secret", SECRET_TEMPLATE.formatted(RANDOM));
    template("web", WEB);
    template("map", configMap("a").replace("annotations: {}", "annotations: "));
    String commit = repository.commit();
    String secret =
        "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: old-password, url: 'postgres://shop:old-password@db:5432/shop'}}";
    shop.source =
        inline(
            secret,
            WEB.replaceFirst("\\{\\{.*}}(?= })", "old"),
            configMap("a").replace("annotations: {}", "annotations: "));
    shop.wake();

    assertThat(
            writesOf(
                () -> {
                  shop.restartOn(
                      newEngine(),
                      stored -> {
                        shop.source = git();
                        ObjectNode progress = Json.read(stored, ObjectNode.class);
                        progress.withObjectProperty("notes").remove("rendering");
                        progress
                            .withObjectProperty("round")
                            .put("revision", commit)
                            .put("sourceKey", SourceFollower.keyOf(shop.spec()));
                        return Json.text(progress);
                      });
                  shop.sync();
                  restart(shop);
                }))
        .isEmpty();

    push("port: 1");
    assertThat(valueOf("db", "url")).isEqualTo("postgres://shop:old-password@db:1/shop");
    assertThat(checksum()).isNotEqualTo("old");
  }

  private void install(String source) throws Exception {
    template("secret", SECRET_TEMPLATE.formatted(source));
    template("web", WEB);
    push();
    cluster.finishRollout(ns, "web");
    shop.awaitReason("Ready");
  }

  private void whileDown(Runnable change) {
    shop.restartOn(
        newEngine(),
        stored -> {
          change.run();
          return stored;
        });
  }

  private static String decrypted(String key, String sealed) throws GeneralSecurityException {
    byte[] bytes = Base64.getDecoder().decode(sealed);
    Cipher cipher = Cipher.getInstance("AES/CBC/PKCS5Padding");
    cipher.init(
        Cipher.DECRYPT_MODE,
        new SecretKeySpec(Arrays.copyOf(key.getBytes(UTF_8), 32), "AES"),
        new IvParameterSpec(bytes, 0, 16));
    return new String(cipher.doFinal(bytes, 16, bytes.length - 16), UTF_8);
  }

  private void define(String group) {
    cluster.apply(
        ns,
        "someone",
        """
        {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: things.%1$s},
         spec: {group: %1$s, scope: Namespaced, names: {kind: Thing, plural: things},
                versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}"""
            .formatted(group));
    await().until(() -> cluster.kubectl.getApiResources(group + "/v1") != null);
  }

  private String checksum() {
    return cluster
        .get(DEPLOYMENT, ns, "web")
        .at("/spec/template/metadata/annotations/checksum")
        .asText();
  }

  private String notice() {
    return shop.report.facts().stream()
        .filter(fact -> fact.type().equals("GeneratedValuesKept"))
        .map(Report.Fact::message)
        .collect(joining());
  }

  private static String base64(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
  }
}
