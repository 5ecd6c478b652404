package dev.slipway.addons.reconcile;

import static dev.slipway.addons.reconcile.SharedCluster.client;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Upgrades and adoptions, with a chart that each test writes. */
class UpgradeTest extends AddonSetTestBase {
  private static final String MAP =
      "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {v: '{{ .Chart.Version }} {{ .Release.Revision }}'}}";
  private static final String CLAIM =
      "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: disk}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}";
  private static final String SECRET =
      "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: {{ randAlphaNum 16 | quote }} }}";
  private static final String WEB =
      """
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {%s selector: {matchLabels: {app: web}},
       template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: none}]}}}}""";

  @TempDir Path charts;
  private int version;

  @Test
  void anUpgradeThatWouldDeleteDataIsShownBeforehandAndHeld() throws IOException {
    String space =
        "{apiVersion: v1, kind: Namespace, metadata: {name: " + addons.namespace + "-more}}";
    addons
        .want(next(MAP, CLAIM, space, crd("v1"), SECRET, MAP.replace("name: a", "name: plain")))
        .until("Ready");
    String release = next(MAP);

    assertThat(addons.preview("", release))
        .contains(
            "a update",
            "plain delete",
            "disk held: its deletion waits for approval (a volume)",
            "db held: its deletion waits for approval (a generated key)")
        .first()
        .asString()
        .startsWith("db held: upgrade from db 1.0.0 to db 2.0.0");
    addons.want(release).until("AwaitingApproval");
    addons.restart();
    addons.reconcile();
    assertThat(addons.report.held().items()).hasSize(4);
    assertThat(addons.message())
        .contains("PersistentVolumeClaim", "Namespace", "CustomResourceDefinition", "Secret");
    assertThat(addons.calls()).containsExactly("install db");

    addons.approve();
    addons.reconcile().until("Ready");
    assertThat(addons.configMaps()).containsExactly("a");
    assertThat(password()).isNull();
  }

  @Test
  void soIsAnUninstallAndWhatIsKeptInAnyToolsWordsStays() throws IOException {
    String kept =
        MAP.replace(
            "name: a", "name: kept, annotations: {argocd.argoproj.io/sync-options: Prune=false}");
    addons.want(next(CLAIM, SECRET, kept)).until("Ready");
    addons.want(next(CLAIM, SECRET)).until("Ready");
    assertThat(addons.configMaps()).containsExactly("kept");

    addons.delete().until("AwaitingApproval");

    assertThat(addons.report.held().items())
        .singleElement()
        .asString()
        .contains("/disk (a volume)", "/db (a generated key)");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        ", annotations: {helm.sh/hook: 'pre-install,pre-upgrade', helm.sh/resource-policy: keep}"
      })
  void aGeneratedPasswordOutlastsAnUpgradeUntilItIsRenewed(String annotations) throws IOException {
    String secret = SECRET.replace("name: db", "name: db" + annotations);
    addons.want(next(MAP, secret)).until("Ready");
    String password = password();
    String uid = secret().get().getMetadata().getUid();

    String text =
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: text}\ndata:\n  text: |\n    line";
    addons.want(next(MAP, text, secret)).until("Ready");
    assertThat(addons.data("text")).containsEntry("text", "line\n");
    assertThat(addons.data("a")).containsEntry("v", "2.0.0 2");
    assertThat(password()).isEqualTo(password);
    assertThat(secret().get().getMetadata().getUid()).isEqualTo(uid);
    assertThat(addons.stored()).doesNotContain(password);

    addons.regenerate().until("Ready");
    assertThat(password()).isNotEqualTo(password);
    assertThat(addons.reconcile().calls()).hasSize(3);
  }

  @Test
  void aGeneratedKeyIsDroppedOnlyAfterApprovalAndOneLostInATextIsReported() throws IOException {
    String config =
        SECRET
            .replace("name: db", "name: config")
            .replace("{{ randAlphaNum 16 | quote }}", "\"%s\"");
    addons
        .want(next(SECRET, config.formatted("user: a\\nkey: {{ randAlpha 16 }}\\nport: 1")))
        .until("Ready");
    String password = password();

    addons
        .want(
            next(
                SECRET.replace("password:", "other:"),
                config.formatted("auth:\\n  pass: {{ randAlpha 16 }}\\nuser: a\\nport: 1")))
        .until("AwaitingApproval");

    assertThat(addons.message())
        .contains(
            "drop the generated key password of Secret",
            "make anew the generated key password of Secret config");
    assertThat(password()).isEqualTo(password);
    addons.approve();
    assertThat(addons.reconcile().until("Ready").report.toString())
        .contains("ValuesMadeAnew", "password of Secret config was lost");
    assertThat(password()).isNull();
  }

  @Test
  void neitherAHealNorAnUpgradeScalesAwayClaimsAndARenewalSaysThatItWaits() throws IOException {
    String set =
        WEB.replace("Deployment", "StatefulSet")
            .formatted(
                "replicas: %s, persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}, volumeClaimTemplates: ["
                    + CLAIM
                    + "],");
    var live = client.apps().statefulSets().inNamespace(addons.namespace).withName("web");
    String unjudged =
        set.replace(
            "{name: web}",
            "{name: web, annotations: {argocd.argoproj.io/ignore-healthcheck: 'true'}}");
    addons.want(next(SECRET, unjudged.formatted(2))).until("Ready");

    live.patch(PatchContext.of(PatchType.JSON_MERGE), "{\"spec\": {\"replicas\": 3}}");
    assertThat(addons.sync().until("Ready").report.toString())
        .contains("DriftNotHealed", "delete the claims of 1 of the 3 Pods");

    String release = next(SECRET, unjudged.formatted(1));
    assertThat(addons.preview("", release))
        .contains(
            "web held: it waits for approval, since it would delete the claims of 2 of the 3 Pods");
    addons.want(release).until("AwaitingApproval");
    assertThat(addons.regenerate().until("AwaitingApproval").message())
        .contains("--regenerate waits for that too");
    assertThat(live.get().getSpec().getReplicas()).isEqualTo(3);

    addons.approve();
    addons.reconcile().until("Ready");
    assertThat(live.get().getSpec().getReplicas()).isEqualTo(1);
  }

  @Test
  void aFirstInstallDeletesAHookThatItMadeButNoClaimThatWasThere() throws IOException {
    String hook =
        CLAIM.replace(
            "name: disk",
            "name: disk, annotations: {helm.sh/hook: pre-install, helm.sh/hook-delete-policy: 'before-hook-creation,hook-succeeded'}");
    String scratch =
        "{apiVersion: v1, kind: Secret, metadata: {name: db, annotations: {helm.sh/hook: pre-install, helm.sh/hook-delete-policy: hook-succeeded}}}";
    client
        .resource(
            "{\"apiVersion\": \"v1\", \"kind\": \"Namespace\", \"metadata\": {\"name\": \""
                + addons.namespace
                + "\"}}")
        .serverSideApply();
    client.resource("---\n" + CLAIM).inNamespace(addons.namespace).create();

    addons.want(next(MAP, hook, scratch)).until("Ready");

    assertThat(secret().get()).isNull();
    assertThat(
            client
                .persistentVolumeClaims()
                .inNamespace(addons.namespace)
                .withName("disk")
                .get()
                .isMarkedForDeletion())
        .isFalse();
  }

  @Test
  void aKeyThatIsMissingAtAnUpgradeComesFromTheReleaseAndAChangeThatIsLeftOutIsSaid()
      throws IOException {
    addons
        .want(next(SECRET.replace("{{ randAlphaNum 16 | quote }}", "live{{ randAlpha 16 }}")))
        .until("Ready");
    String password = password();
    String release =
        next(SECRET.replace("{{ randAlphaNum 16 | quote }}", "test{{ randAlpha 16 }}"));
    secret().patch(PatchContext.of(PatchType.JSON_MERGE), "{\"data\": {\"password\": null}}");

    assertThat(addons.preview("", release).toString()).contains("password of Secret db is kept");
    assertThat(addons.want(release).until("Ready").report.toString())
        .contains("ChangeLeftOut", "password of Secret db is kept");
    assertThat(password()).isEqualTo(password);
  }

  @Test
  void aRenewalThatFailsIsGivenUp() throws IOException {
    addons
        .want(next(SECRET, SECRET.replace("name: db}", "name: fixed}, immutable: true")))
        .until("Ready");
    String password = password();

    assertThat(addons.regenerate().until("Ready").report.toString())
        .contains("--regenerate failed", "immutable");

    assertThat(addons.calls()).containsExactly("install db", "upgrade db", "rollback db");
    assertThat(password()).isEqualTo(password);
  }

  @Test
  void anErrorQuotesNoGeneratedValue() throws IOException {
    String secret =
        "{{ $password := randAlphaNum 16 }}" + SECRET.replace("randAlphaNum 16", "$password");
    addons.want(next(secret)).until("Ready");

    addons
        .want(
            next(
                secret,
                "{apiVersion: v1, kind: Service, metadata: {name: bad}, spec: {type: ExternalName, externalName: 'u:{{ $password }}@db'}}"))
        .until("HelmFailed");

    assertThat(addons.message()).contains("u:***@db");
  }

  @Test
  void anAdoptionThatWouldResetValuesIsHeldAndNamesThem() throws IOException {
    String release = next(MAP);
    Files.writeString(charts.resolve("db/values.yaml"), "{same: 1}");
    addons.runHelm(
        "install",
        "db",
        charts.resolve("db").toString(),
        "--create-namespace",
        "--set=persistence.enabled=true,same=1,size=1");

    addons.want(release + ", values: {size: 2}").until("AwaitingApproval");
    assertThat(addons.report.held().items())
        .containsExactly("reset the value persistence.enabled of " + addons.namespace + "/db");
    assertThat(addons.calls()).isEmpty();

    addons.want(release + ", values: {size: 2, persistence: {enabled: true}}").until("Ready");
    assertThat(addons.calls()).containsExactly("upgrade db");
  }

  @Test
  void crdsAreUpgradedFirstUnlessThatDropsAStoredVersion() throws IOException {
    String thing = "{apiVersion: " + group() + "/v2, kind: Thing, metadata: {name: a}}";
    Path file = Files.createDirectories(charts.resolve("db/crds")).resolve("thing.yaml");
    Files.writeString(file, crd("v1"));
    addons.want(next(MAP)).until("Ready");

    Files.writeString(file, crd("v2"));
    addons.want(next(MAP, thing)).until("StoredVersionDropped");
    assertThat(addons.message()).contains("stored as v1");

    Files.writeString(
        file,
        crd("v2")
            .replace(
                "versions: [",
                "versions: [{name: v1, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}, "));
    addons.want(next(MAP, thing)).until("Ready");
    assertThat(
            client
                .genericKubernetesResources(group() + "/v2", "Thing")
                .inNamespace(addons.namespace)
                .list()
                .getItems())
        .hasSize(1);
  }

  @Test
  void theCrdPolicyDecidesWhatIsDoneWithCrds() throws IOException {
    Path file = Files.createDirectories(charts.resolve("db/crds")).resolve("thing.yaml");
    var live =
        client.apiextensions().v1().customResourceDefinitions().withName("things." + group());
    Files.writeString(file, crd("v1"));
    addons.want(next(MAP) + ", crds: SKIP").until("Ready");
    addons.want(next(MAP) + ", crds: SKIP").until("Ready");
    assertThat(live.get()).isNull();

    addons.want(next(MAP) + ", crds: CREATE").until("Ready");
    Files.writeString(file, crd("v2"));
    addons.want(next(MAP) + ", crds: CREATE").until("Ready");
    assertThat(live.get().getSpec().getVersions().get(0).getName()).isEqualTo("v1");
  }

  @Test
  void anUpgradeDropsNoPodWithItsReplicasAndGetsPastADefault() throws IOException {
    addons.want(next(WEB.formatted("replicas: 6,")));
    addons.until("WaitingForObjects");

    addons.want(next(WEB.formatted("strategy: {type: Recreate},"))).until("WaitingForObjects");

    var spec =
        client.apps().deployments().inNamespace(addons.namespace).withName("web").get().getSpec();
    assertThat(spec.getReplicas()).isEqualTo(6);
    assertThat(spec.getStrategy().getType()).isEqualTo("Recreate");
  }

  @Test
  void whatAControllerHasFilledOutlastsAnUpgradeAndIsNoDrift() throws IOException {
    String webhooks =
        """
        ---
        {apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: %s},
         webhooks: [{name: a.example.org, admissionReviewVersions: [v1], sideEffects: None,
                     clientConfig: {caBundle: "%s", service: {namespace: none, name: none}}}]}""";
    var live =
        client
            .admissionRegistration()
            .v1()
            .mutatingWebhookConfigurations()
            .withName(addons.namespace);
    addons.want(next(webhooks.formatted(addons.namespace, ""))).until("Ready");
    client
        .resource(webhooks.formatted(addons.namespace, "Zmlyc3Q="))
        .fieldManager("injector")
        .forceConflicts()
        .serverSideApply();

    addons.sync().want(next(webhooks.formatted(addons.namespace, ""), MAP)).until("Ready");
    assertThat(live.get().getWebhooks().get(0).getClientConfig().getCaBundle())
        .isEqualTo("Zmlyc3Q=");

    client
        .resource(webhooks.formatted(addons.namespace, "bmV4dA=="))
        .fieldManager("injector")
        .forceConflicts()
        .serverSideApply();
    assertThat(addons.sync().result()).containsExactly("db unchanged");
  }

  @Test
  void whatOnlyAFailedUpgradeMadeIsNotRolledAwayIfItHoldsData() throws IOException {
    addons.want(next(MAP)).until("Ready");
    addons
        .want(
            next(
                MAP,
                CLAIM,
                "{apiVersion: v1, kind: Service, metadata: {name: bad}, spec: {ports: [{port: 70000}]}}"))
        .until("HelmFailed");

    addons.want(next(MAP, CLAIM)).until("Ready");

    assertThat(addons.calls()).doesNotContain("rollback db");
    assertThat(
            client
                .persistentVolumeClaims()
                .inNamespace(addons.namespace)
                .withName("disk")
                .get()
                .isMarkedForDeletion())
        .isFalse();
  }

  @Test
  void aSchemaIsObeyedAndMayNotReferOutsideItself() throws IOException {
    String release = next(MAP);
    Path schema =
        Files.writeString(
            charts.resolve("db/values.schema.json"), "{\"$ref\": \"file:///etc/schema.json\"}");
    assertThat(addons.want(release).message()).contains("values.schema.json refers outside itself");
    assertThat(addons.calls()).isEmpty();

    Files.writeString(schema, "{\"additionalProperties\": false}");
    assertThat(addons.want(release + ", values: {replcas: 2}").until("HelmFailed").message())
        .contains("replcas");
  }

  @Test
  void aPolicyThatQuotesASecretGetsNoValueIntoTheStatus() throws IOException {
    String secret = SECRET.replace("{{ randAlphaNum 16 | quote }}", "hunter2");
    addons.want(next(secret)).until("Ready");
    var policy =
        client.resourceList(
            """
            apiVersion: admissionregistration.k8s.io/v1
            kind: ValidatingAdmissionPolicy
            metadata: {name: %1$s}
            spec:
              matchConstraints:
                resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [secrets], resourceNames: [db, other]}]
              validations: [{expression: "object.metadata.namespace != '%1$s'", messageExpression: "'not ' + string(object.data.password)"}]
            ---
            apiVersion: admissionregistration.k8s.io/v1
            kind: ValidatingAdmissionPolicyBinding
            metadata: {name: %1$s}
            spec: {policyName: %1$s, validationActions: [Deny]}
            """
                .formatted(addons.namespace));
    policy.create();
    try {
      await()
          .untilAsserted(
              () ->
                  assertThatThrownBy(
                          () ->
                              secret().dryRun().patch(PatchContext.of(PatchType.JSON_MERGE), "{}"))
                      .hasMessageContaining("aHVudGVyMg"));

      secret().delete();
      assertThat(addons.until("RequestRefused").report.toString())
          .contains("withheld")
          .doesNotContain("hunter2", "aHVudGVyMg");
      addons.want(next(secret.replace("hunter2", "abc"))).until("HelmFailed");
      assertThat(addons.report + addons.stored()).contains("withheld").doesNotContain("YWJj");
    } finally {
      policy.delete();
    }
  }

  /** Writes the chart's next version, and returns the release that asks for it. */
  private String next(String... objects) throws IOException {
    version++;
    Path templates = Files.createDirectories(charts.resolve("db/templates"));
    Files.writeString(
        templates.resolveSibling("Chart.yaml"),
        "{apiVersion: v2, name: db, version: " + version + ".0.0}");
    Files.writeString(templates.resolve("all.yaml"), String.join("\n---\n", objects));
    return "name: db, chart: db, version: "
        + version
        + ".0.0, repository: '"
        + charts.toUri()
        + "'";
  }

  private String group() {
    return addons.namespace + ".example.org";
  }

  private String crd(String served) {
    return """
        {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: things.%1$s},
         spec: {group: %1$s, scope: Namespaced, names: {kind: Thing, plural: things},
                versions: [{name: %2$s, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}"""
        .formatted(group(), served);
  }

  private Resource<Secret> secret() {
    return client.secrets().inNamespace(addons.namespace).withName("db");
  }

  private String password() {
    Secret secret = secret().get();
    return secret == null ? null : secret.getData().get("password");
  }
}
