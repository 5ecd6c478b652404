package dev.slipway.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.common.kube.KubernetesClients;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.gateway.audit.AuditTrail;
import dev.slipway.gateway.identity.NamedTokens;
import dev.slipway.gateway.specs.SpecCatalog;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.Json;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.access.AuditEntry;
import dev.slipway.model.event.CloudEvent;
import dev.slipway.model.event.EventTypes;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.yaml.Documents;
import dev.slipway.pki.CertificateAuthority;
import dev.slipway.pki.Credential;
import dev.slipway.pki.KeyType;
import dev.slipway.servers.kubernetes.ControlPlaneSpec;
import dev.slipway.talos.credentials.ClientFiles;
import dev.slipway.talos.credentials.SecretsBundle;
import dev.slipway.testkit.KafkaTestClient;
import dev.slipway.testkit.RealServers;
import dev.slipway.testkit.throwaway.ThrowawayKubernetes;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.quarkus.test.common.QuarkusTestResource;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import java.net.http.HttpResponse;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

@QuarkusTest
@QuarkusTestResource(RealServers.class)
@QuarkusTestResource(AccessSetup.class)
class AccessTest extends GatewayUnderTest {
  private static final String SECRET =
      "{apiVersion: v1, kind: Secret, metadata: {name: git}, stringData: {password: hunter2}}\n";

  private static final String POD =
      """
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: default}
      spec: {containers: [{name: web, image: web}]}
      """;
  private static final String GIT_SECRET =
      """
      apiVersion: v1
      kind: Secret
      metadata: {name: git, namespace: default}
      """;
  private static final String SECRETS_FOR_VIEW =
      """
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: {name: careless, labels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}}
      rules: [{apiGroups: [""], resources: [secrets], verbs: [list]}]
      """;

  @Inject KubernetesClients clients;
  @Inject ManagementCluster management;
  @Inject SpecStore specs;
  @Inject ResourceCache cache;
  TestOidcIssuer issuer;

  @Test
  void aNamedTokenWorksUntilItIsRevokedAndItsValueIsKeptNowhere() {
    String value = newToken("{name: ci, role: operator}");
    assertThat(call("POST", "tokens", "{name: ci, role: viewer}").status()).isEqualTo(409);

    token = value;
    assertThat(send(request("/api/v1/whoami")).json().path("name").asText())
        .isEqualTo("token:" + namespace + "/ci");
    assertThat(apply(application("shop", "a")).status()).isEqualTo(200);

    token = RealServers.TOKEN;
    List<String> rows =
        specs.transact(
            catalog ->
                catalog.transaction().sql("select digest || body from named_token", String.class));
    assertThat(rows + get("tokens").text() + get("audit").text())
        .contains("ci")
        .doesNotContain(value);
    assertThat(call("DELETE", "tokens/ci", "").status()).isEqualTo(200);

    token = value;
    assertThat(get("applications").problem().detail()).contains("revoked");
  }

  @Test
  void aRevocationLeavesARecordThatAFailoverCannotLose() {
    apply(application("shop", "a"));
    long applied = Long.parseLong(resource("applications/shop").metadata().resourceVersion());
    newToken("{name: ci, role: viewer}");
    call("DELETE", "tokens/ci", "");

    ResourceKey shop = Kinds.APPLICATION.key(namespace, "shop");
    cache.awaitDesired(
        Map.of(shop, applied, SpecCatalog.LAST_REVOCATION, applied), KafkaTestClient.PATIENCE);
    assertThat(cache.desired().holds(shop, applied)).isTrue();
    assertThat(cache.desired().lastSequence(SpecCatalog.LAST_REVOCATION::equals))
        .as("a database that lacks the revocation is behind the topic")
        .isGreaterThan(applied);
  }

  @Test
  void aTokenFromBeforeARestoreWorksOnlyOnceAnAdminResumesIt() {
    String value = newToken("{name: ci, role: admin}");
    specs.write(NamedTokens::suspendAll);

    token = value;
    assertThat(get("applications").problem().detail()).contains("slipway token resume ci");
    token = RealServers.TOKEN;
    token = newToken("{name: other, role: admin}");
    assertThat(call("POST", "tokens/ci/resume", "").status()).isEqualTo(403);

    token = RealServers.TOKEN;
    assertThat(call("POST", "tokens/ci/resume", "").status()).isEqualTo(200);
    token = value;
    assertThat(get("applications").status()).isEqualTo(200);
  }

  @Test
  void onlyAnAdminOfEveryNamespaceNamesAFile() {
    String local =
        document(
            "Application",
            "shop",
            "{clusterRef: edge, source: {git: {url: 'file:///srv/%s', path: %s}}}");
    String admin = newToken("{name: boss, role: admin}");
    assertThat(apply(local.formatted("shop", "a")).status()).isEqualTo(200);

    token = admin;
    assertThat(apply(local.formatted("shop", "b")).status()).isEqualTo(200);
    assertThat(
            List.of(
                apply(local.formatted("other", "b")),
                applyWith("&dryRun=true", local.formatted("other", "b")),
                apply(
                    document(
                        "MachineTemplate",
                        "v1",
                        "{talosImage: {url: 'file:///srv/a.raw', checksum: a}}"))))
        .allSatisfy(
            answer ->
                assertThat(answer.problem().detail())
                    .contains("file:// URL needs the role admin in every namespace"));
  }

  @Test
  void aLinkLocalAddressAndAPasswordInClearTextAreRefused() {
    String source = document("Application", "shop", "{clusterRef: edge, source: {git: {%s}}}");

    assertThat(
            applyWith("&dryRun=true", source.formatted("url: 'http://169.254.0.1/a.git'"))
                .problem()
                .detail())
        .contains("link-local");
    assertThat(
            applyWith(
                    "&dryRun=true",
                    source.formatted("url: 'http://git.example.com/a.git', secretRef: {name: a}"))
                .problem()
                .detail())
        .contains("clear text");
  }

  @Test
  void aSelectorAndADurationPastTheirLimitsAreAnsweredWithThose() {
    assertThat(get("applications?labelSelector=" + "a%2C".repeat(2047) + "ab").status())
        .isEqualTo(200);
    assertThat(get("applications?labelSelector=" + "a%2C".repeat(2048) + "a").problem().detail())
        .contains("4096");
    assertThat(
            call("POST", "tokens", "{name: long, role: admin, ttl: 1000000h}").problem().detail())
        .contains("under 1000000h");
  }

  @Test
  void aTokenReachesNoFurtherThanItsMaker() {
    String named = newToken("{name: boss, role: admin}");
    assertThat(call("POST", "tokens", "{name: long, role: admin, ttl: 9000h}").problem().detail())
        .contains("ttl: must be longer than 0s, and at most 8760h");
    token = named;
    assertThat(call("POST", "tokens", "{name: heir, role: viewer}").status()).isEqualTo(403);

    namespace = "team";
    token = issuer.sign(issuer.claims("admin"));
    assertThat(
            call("POST", "tokens", "{name: wide, role: viewer, alsoIn: ['*']}").problem().detail())
        .isEqualTo(
            "making this token needs the role admin in every namespace, which user:tester does not have");
    assertThat(call("POST", "tokens", "{name: wide, role: viewer, alsoIn: [shop]}").status())
        .isEqualTo(403);
    assertThat(call("POST", "tokens", "{name: near, role: viewer}").status()).isEqualTo(200);
  }

  @Test
  void oneDocumentOfAnotherNamespaceRefusesTheWholeRequest() {
    token = newToken("{name: ci, role: operator}");

    Answer answer =
        apply(application("own", "a"), application("foreign", "a").replace(namespace, "shop"));

    assertThat(answer.status()).isEqualTo(403);
    assertThat(answer.problem().detail()).contains("operator in the namespace shop");
    assertThat(get("applications").json().path("items")).isEmpty();
  }

  @Test
  void secretsAndWhatEndsAClusterAreNotForOperators() {
    token = newToken("{name: ci, role: operator}");
    assertThat(apply(cluster(true)).status()).isEqualTo(200);

    assertThat(
            List.of(
                apply(SECRET),
                applyWith("&dryRun=true", SECRET),
                apply(cluster(false)),
                call("DELETE", "clusters/edge?orphan=true", ""),
                call("POST", "clusters/edge/actions/restore", "")))
        .allSatisfy(
            answer -> assertThat(answer.problem().detail()).contains("needs the role admin"));
    assertThat(management.secret(namespace, "git")).isEmpty();
  }

  @Test
  void aWatchEndsWithItsToken() {
    token = newToken("{name: brief, role: viewer, ttl: 3s}");
    CompletableFuture<Integer> status = new CompletableFuture<>();

    var watch =
        HTTP.sendAsync(
            request("/api/v1/namespaces/" + namespace + "/clusters?watch=true").build(),
            head -> {
              status.complete(head.statusCode());
              return HttpResponse.BodySubscribers.discarding();
            });

    assertThat(status).succeedsWithin(KafkaTestClient.PATIENCE).isEqualTo(200);
    await().atMost(KafkaTestClient.PATIENCE).until(watch::isDone);
    assertThat(get("clusters").problem().detail()).startsWith("the token expired at");
  }

  @Test
  void aTeamsTopicWritesOnlyToItsNamespacesAndOnlyInItsRole() {
    String elsewhere = application("web", "a");
    namespace = "shop";

    assertThat(
            overTopic(EventTypes.SPEC_APPLY, application("web", "a"))
                .at("/items/0/action")
                .asText())
        .isEqualTo("created");
    assertThat(
            List.of(
                overTopic(EventTypes.SPEC_APPLY, elsewhere),
                overTopic(EventTypes.SPEC_DELETE, "{kind: Application, name: web}"),
                overTopic(EventTypes.SPEC_ACTION, "{kind: Application, name: web, verb: sync}"),
                overTopic(EventTypes.SPEC_DELETE, "{kind: Cluster, namespace: shop, name: edge}")))
        .allSatisfy(reply -> assertThat(reply.path("status").asInt()).isEqualTo(403));
    assertThat(trail(""))
        .extracting(AuditEntry::who, AuditEntry::door, AuditEntry::action)
        .containsExactly(tuple("topic:slipway.spec.shop", "kafka", "created"));
  }

  @Test
  void theTrailTellsWhoChangedWhatAndHoldsNoValue() {
    token = issuer.sign(issuer.claims("platform"));
    apply(SECRET, application("shop", "first-path"));
    apply(SECRET, application("shop", "first-path"));
    applyWith("&dryRun=true", application("shop", "tried-path"));
    apply(application("shop", "second-path"));
    token = RealServers.TOKEN;
    call("POST", "applications/shop/actions/rollback?target=9f2c", "");
    call("DELETE", "applications/shop?orphan=true", "");

    assertThat(trail(""))
        .allMatch(entry -> entry.door().equals("rest"))
        .extracting(AuditEntry::who, AuditEntry::action, AuditEntry::kind, AuditEntry::detail)
        .containsExactly(
            tuple("root", "orphaned", "Application", null),
            tuple("root", "rollback", "Application", "9f2c"),
            tuple("user:tester", "updated", "Application", "spec.source.git.path"),
            tuple("user:tester", "created", "Application", null),
            tuple("user:tester", "created", "Secret", null));
    assertThat(get("audit").text()).doesNotContain("hunter2", "-path");
    assertThat(trail("?kind=applications&name=shop&who=user:tester")).hasSize(2);
    String next = get("audit?limit=3").json().path("continue").asText();
    assertThat(trail("?continue=" + next)).isEqualTo(trail("").subList(3, 5));
  }

  @Test
  void aBusyNamespaceLosesItsOldestEntriesAndNoOtherDoes() {
    String quiet = namespace;
    apply(application("only", "a"));
    namespace += "-busy";
    apply(IntStream.range(0, 53).mapToObj(i -> application("a" + i, "a")).toArray(String[]::new));

    specs.write(catalog -> AuditTrail.trim(catalog, 50));

    assertThat(trail("")).hasSize(50).last().extracting(AuditEntry::name).isEqualTo("a3");
    namespace = quiet;
    assertThat(trail("")).hasSize(1);
  }

  @Test
  void credentialsAreNewShortLivedAndInTheCallersName() throws Exception {
    SecretsBundle bundle = newBundle();
    runningCluster(bundle, "https://127.0.0.1:6443");
    token = issuer.sign(issuer.claims("platform"));

    Credential kubernetes =
        credentialIn(
            get("clusters/edge/kubeconfig"),
            "/users/0/user",
            "client-certificate-data",
            "client-key-data");
    Credential talos =
        credentialIn(get("clusters/edge/talosconfig?ttl=10m"), "/contexts/edge", "crt", "key");

    assertThat(kubernetes.certificate().getSubjectX500Principal().getName())
        .isEqualTo("CN=slipway:user:tester,O=system:masters");
    assertThat(Duration.between(Instant.now(), kubernetes.expiresAt()).toMinutes())
        .isBetween(55L, 60L);
    talos.certificate().verify(bundle.talosAuthority().getPublicKey());
    assertThat(Duration.between(Instant.now(), talos.expiresAt()).toMinutes()).isBetween(5L, 10L);
    assertThat(get("clusters/edge/kubeconfig?ttl=25h").problem().detail())
        .isEqualTo("ttl: must be a duration of at most 24h");
    assertThat(trail("?who=user:tester"))
        .extracting(AuditEntry::action, AuditEntry::detail)
        .containsExactly(
            tuple("talosconfig", "valid for 10m"), tuple("kubeconfig", "admin, valid for 1h"));
  }

  @Test
  void aKubeconfigHasTheRoleOfItsCallerInTheClusterOrIsNotIssued() {
    String viewer = newToken("{name: viewer, role: viewer}");
    String operator = newToken("{name: operator, role: operator}");
    try (ThrowawayKubernetes cluster = ThrowawayKubernetes.start();
        KubernetesClient admin = clients.create(Config.fromKubeconfig(cluster.kubeconfig()))) {
      ControlPlaneSpec plane = cluster.controlPlane().spec();
      runningCluster(bundleWith(plane.keys().authority()), plane.url().toString());
      token = viewer;
      assertThat(get("clusters/edge/kubeconfig").problem().detail())
          .as("nothing has filled the ClusterRole view")
          .contains("does not let the group slipway:view list pods");

      cluster.controlPlane().startControllers();
      await()
          .atMost(KafkaTestClient.PATIENCE)
          .ignoreExceptions()
          .until(() -> admin.resource(POD).create() != null);
      admin.resource(GIT_SECRET).create();

      try (KubernetesClient view = clientOf("")) {
        assertThat(view.pods().inAnyNamespace().list().getItems()).hasSize(1);
        assertThat(view.raw("/api/v1/namespaces/default/pods/web/log")).isEmpty();
        assertThat(view.nodes().list().getItems()).isEmpty();
        assertForbidden(() -> view.secrets().inNamespace("default").withName("git").get());
        assertForbidden(() -> view.secrets().inAnyNamespace().list());
        assertForbidden(() -> view.raw("/api/v1/namespaces/default/pods/web/exec?command=id"));
        assertForbidden(() -> view.raw("/api/v1/nodes/a/proxy/pods"));
        assertForbidden(() -> view.pods().inNamespace("default").withName("web").delete());
      }
      assertThat(get("clusters/edge/kubeconfig?role=edit").problem().detail())
          .startsWith("a kubeconfig for edit needs the role operator");
      assertThat(get("clusters/edge/kubeconfig?role=root").problem().detail())
          .isEqualTo("role: must be one of view, edit, admin");

      token = operator;
      assertThat(get("clusters/edge/kubeconfig?role=admin").status()).isEqualTo(403);
      try (KubernetesClient edit = clientOf("")) {
        assertThat(edit.pods().inNamespace("default").withName("web").delete()).hasSize(1);
        assertForbidden(() -> edit.rbac().clusterRoleBindings().withName("slipway:view").delete());
      }

      admin.rbac().clusterRoleBindings().withName("slipway:view").delete();
      try (KubernetesClient view = clientOf("?role=view")) {
        assertThat(view.configMaps().inAnyNamespace().list().getItems()).isNotEmpty();
        assertForbidden(() -> view.secrets().inAnyNamespace().list());
      }
      token = RealServers.TOKEN;
      assertThat(trail("?kind=cluster"))
          .filteredOn(entry -> entry.action().equals("kubeconfig"))
          .extracting(AuditEntry::detail)
          .containsExactly("view, valid for 1h", "edit, valid for 1h", "view, valid for 1h");

      admin.resource(SECRETS_FOR_VIEW).create();
      token = viewer;
      await()
          .atMost(KafkaTestClient.PATIENCE)
          .until(() -> get("clusters/edge/kubeconfig").text().contains("kubeconfig list secrets"));
    }
    assertThat(get("clusters/edge/kubeconfig").problem().detail())
        .contains("its Kubernetes API does not answer");
    token = RealServers.TOKEN;
    assertThat(get("clusters/edge/kubeconfig").status()).isEqualTo(200);
  }

  @Test
  void aRoleInATenantsNamespaceGivesNoKubeconfigOfTheCluster() {
    runningCluster(newBundle(), "https://127.0.0.1:6443");
    String platform = namespace;
    String tenant = platform + "-tenant";
    String shared =
        ", tenants: [{namespace: %s, targetNamespaces: [shop], serviceAccountName: a}]}\n"
            .formatted(tenant);
    assertThat(apply(cluster(true).replaceAll("}\n$", shared)).status()).isEqualTo(200);
    namespace = tenant;
    token = newToken("{name: boss, role: admin}");

    assertThat(get("clusters/edge/kubeconfig?role=view").status()).isEqualTo(404);
    assertThat(get("clusters/" + platform + "%2Fedge/kubeconfig").status()).isIn(400, 404);
    namespace = platform;
    assertThat(get("clusters/edge/kubeconfig?role=view").status()).isEqualTo(403);
  }

  /** Waits until the gateway issues the kubeconfig. */
  private KubernetesClient clientOf(String query) {
    Answer file =
        await()
            .atMost(KafkaTestClient.PATIENCE)
            .until(() -> get("clusters/edge/kubeconfig" + query), answer -> answer.status() == 200);
    return clients.create(Config.fromKubeconfig(file.text()));
  }

  private static void assertForbidden(ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            KubernetesClientException.class, e -> assertThat(e.getCode()).isEqualTo(403));
  }

  private static SecretsBundle newBundle() {
    return SecretsBundle.generate(KeyType.P256.generate().getPrivate(), Clock.systemUTC());
  }

  private static SecretsBundle bundleWith(CertificateAuthority kubernetes) {
    JsonNode bundle = Documents.read(newBundle().yaml()).get(0).content();
    bundle
        .withObject("/certs/k8s")
        .put("crt", Base64.getEncoder().encodeToString(kubernetes.certificatePem().getBytes(UTF_8)))
        .put("key", Base64.getEncoder().encodeToString(kubernetes.keyPem().getBytes(UTF_8)));
    return SecretsBundle.parse(Json.text(bundle));
  }

  /** Stores and reports what the talos service would. */
  private void runningCluster(SecretsBundle bundle, String server) {
    Clock clock = Clock.systemUTC();
    Map<String, String> values =
        Map.of(
            SecretsBundle.KEY,
            bundle.yaml(),
            ClusterStatus.KUBECONFIG_KEY,
            ClientFiles.kubeconfig("edge", bundle, server, Optional.empty(), clock),
            ClusterStatus.TALOSCONFIG_KEY,
            ClientFiles.talosconfig("edge", bundle, List.of("127.0.0.1"), Optional.empty(), clock));
    management.createSecret(ManagementCluster.ownSecret(namespace, "all", Map.of(), values));
    apply(cluster(true));
    var details = Json.object();
    for (String field : List.of("secretsRef", "kubeconfigRef", "talosconfigRef")) {
      details.putObject(field).put("name", "all").put("namespace", namespace);
    }
    report(resource("clusters/edge"), "Running", details);
    await()
        .atMost(KafkaTestClient.PATIENCE)
        .until(() -> resource("clusters/edge").status().phase().equals("Running"));
  }

  private static Credential credentialIn(
      Answer file, String pointer, String certificate, String key) {
    JsonNode entry = Documents.read(file.text()).get(0).content().at(pointer);
    return Credential.fromPem(decoded(entry.path(certificate)), decoded(entry.path(key)));
  }

  private static String decoded(JsonNode base64) {
    return new String(Base64.getDecoder().decode(base64.asText()), UTF_8);
  }

  private JsonNode overTopic(String type, String data) {
    CloudEvent event =
        CloudEvent.of("/shop-ci", type, null, next(), Documents.read(data).get(0).content());
    broker.send(TOPICS.spec() + ".shop", namespace, Json.text(event));
    return broker
        .awaitEvent(
            TOPICS.specReplies(), reply -> reply.path("correlationid").asText().equals(event.id()))
        .path("data");
  }

  private List<AuditEntry> trail(String query) {
    return get("audit" + query)
        .json()
        .path("items")
        .valueStream()
        .map(entry -> Json.read(entry, AuditEntry.class))
        .toList();
  }
}
