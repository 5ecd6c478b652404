package dev.slipway.reconciler.sync;

import static dev.slipway.kube.api.ResourceType.POD;
import static dev.slipway.reconciler.sync.TestCluster.DEPLOYMENT;
import static dev.slipway.reconciler.sync.TestCluster.JOB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.kube.api.ResourceType;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.application.ApplicationStatus.HealthState;
import dev.slipway.model.kinds.application.Substitute;
import dev.slipway.model.kinds.refs.SourceSecretRef;
import dev.slipway.model.preview.ObjectReport;
import dev.slipway.model.preview.ObjectReport.ObjectHealth;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The test plays the controllers and the kubelet. */
class DegradedTest extends CanaryFixture {
  private static final ResourceType REPLICA_SET =
      new ResourceType("apps/v1", "ReplicaSet", "replicasets", true);
  private static final String CRASHING =
      "{waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 3, message: hunter2}}";
  private static final String NO_IMAGE = "{waiting: {reason: ImagePullBackOff}}";

  @BeforeEach
  void allowPods() {
    cluster.apply(ns, "test", "{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}");
  }

  @Test
  void whatWasHealthyIsDegradedWithItsCauseAndRecovers() {
    shop = application("shop", inline(configMap("a"), deployment("web")));
    shop.wake();
    awaitReady();
    replicaSet("web", 1);
    replicaSet("web", 2);
    pod("web-1-a", REPLICA_SET, "web-1", NO_IMAGE);
    pod("web-2-a", REPLICA_SET, "web-2", "{running: {}}");
    losePods("web");
    shop.until(() -> readsOf("pods") > 2);
    shop.wake();
    assertThat(shop.report.readiness().reason()).as("an old Pod").isEqualTo("WaitingForHealth");

    setState("web-2-a", CRASHING);
    awaitCause(
        "Deployment %1$s/web: container web of Pod %1$s/web-2-a keeps crashing, with exit code 3");

    event("Unhealthy", POD, "web-2-a", "Readiness probe failed: hunter2");
    ObjectReport report = shop.objects();
    assertThat(report.objects())
        .extracting(ObjectHealth::health)
        .containsExactly(HealthState.DEGRADED, HealthState.HEALTHY);
    ObjectReport.PodState pod = report.objects().get(0).pods().get(1);
    assertThat(List.of(pod.name(), pod.state(), pod.restarts(), pod.events().get(0).reason()))
        .isEqualTo(List.of("web-2-a", "CrashLoopBackOff", 4, "Unhealthy"));
    assertThat(Json.text(report) + shop.report).doesNotContain("hunter2");

    setState("web-2-a", "{running: {}}");
    cluster.finishRollout(ns, "web");
    shop.awaitReason("Ready");
    assertThat(shop.status().history().get(0).healthy()).isTrue();
    shop.wake();
    long reads = readsOf("pods");
    shop.wake();
    assertThat(readsOf("pods")).isEqualTo(reads);
  }

  @Test
  void aRefusalByPodSecurityIsFoundInTheEvents() {
    shop = application("shop", inline(deployment("web")));
    shop.wake();
    replicaSet("web", 1);
    losePods("web");
    shop.until(() -> readsOf("events") > 2);

    event("FailedCreate", REPLICA_SET, "web-1", "forbidden: violates PodSecurity");

    awaitCause("Pod Security refuses the Pods of ReplicaSet %s/web-1");
    assertThat(shop.objects().objects().get(0).events().get(0).message()).contains("violates");
    shop.restartOn(newEngine());
    assertThat(shop.report.readiness().reason()).isEqualTo("Degraded");
  }

  @Test
  void aPodOnADeadNodeIsNamedWithItsNode() {
    shop = application("shop", inline(job("task", "")));
    shop.wake();
    pod("task-a", JOB, "task", "{running: {}}");
    cluster.setStatus(
        POD,
        ns,
        "task-a",
        "{phase: Running, conditions: [{type: Ready, status: 'False'}], containerStatuses: [{name: web, image: 'web:1', imageID: '', ready: true, restartCount: 0, state: {running: {}}}]}");

    awaitCause("Pod %s/task-a is on the Node");
  }

  @Test
  void aHookThatCannotPullIsDegradedAndMayStillSucceed() {
    shop =
        application("shop", inline(job("migrate", "slipway.dev/hook: pre-sync"), configMap("a")));
    shop.wake();
    pod("migrate-a", JOB, "migrate", NO_IMAGE);

    awaitCause("Job %s/migrate: the image web:1 cannot be pulled");
    assertThat(shop.objects().objects())
        .extracting(ObjectHealth::health)
        .containsExactly(HealthState.DEGRADED, HealthState.MISSING);

    cluster.finishJob(ns, "migrate", true);
    shop.awaitReason("Ready");
  }

  @Test
  void aSecretOfALaterWaveIsNamedAndOneThatHasComeIsNotMissed() {
    String pod =
        "{apiVersion: v1, kind: Pod, metadata: {name: solo}, spec: {restartPolicy: Never, containers: [{name: web, image: 'web:1'}]}}";
    String late = login("x").replace("login", "login, annotations: {slipway.dev/wave: '1'}");
    shop = application("shop", inline(pod, late));
    shop.wake();
    setState(
        "solo",
        "{waiting: {reason: CreateContainerConfigError, message: 'secret \"login\" not found'}}");
    awaitCause("secret \"login\" not found; the source declares that, but applies it later");

    shop.source = inline(pod, login("x"));
    shop.wake();

    assertThat(shop.report.readiness().reason()).isEqualTo("WaitingForHealth");
  }

  @Test
  void aCanaryThatCrashesIsDegradedAndKeepsItsTime() throws Exception {
    install(null);
    release(2);
    shop.rollouts.want(1, 10, false);
    shop.until(() -> !deployed(twin("web")).isMissingNode());
    replicaSet(twin("web"), 1);
    pod(twin("web") + "-1-a", REPLICA_SET, twin("web") + "-1", CRASHING);
    losePods(twin("web"));

    awaitCause("Deployment %s/" + twin("web") + ": container web");

    shop.until(() -> String.valueOf(canary().waitingFor()).contains("keeps crashing"));
    assertThat(shop.rollouts.newest().ended()).isNull();
    assertThat(shop.status().history().get(0).healthy()).isTrue();
  }

  @Test
  void nothingThatAChartMadeOfASecretIsQuoted() throws Exception {
    cluster.apply(
        "default",
        "test",
        "{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {TAG: secret.tag}}"
            .formatted(ns));
    repository
        .write("deploy/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}")
        .write("deploy/templates/a.yaml", job("task", "tag: '{{ .Values.tag }}'"))
        .commit();
    ApplicationSpec.Chart chart =
        new ApplicationSpec.Chart(null, List.of(), List.of(), Json.object().put("tag", "${TAG}"));
    shop = application("shop", ApplicationSpec.Source.of(git().git().withChart(chart)));
    shop.substitute = new Substitute(Map.of(), List.of(new SourceSecretRef(ns)));
    shop.sync();
    pod("task-a", JOB, "task", NO_IMAGE);
    event("Pulling", POD, "task-a", "Pulling image web:1");

    awaitCause("Pod %s/task-a cannot pull an image; the details are withheld");

    assertThat(Json.text(shop.objects()) + shop.report).contains("Pulling").doesNotContain("web:1");
  }

  @Test
  void aPodThatStillHasAnEarlierValueOfASecretIsNotQuoted() throws Exception {
    cluster.apply(
        "default",
        "test",
        "{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {TAG: rotated.tag}}"
            .formatted(ns));
    repository.write("deploy/a.yaml", job("task", "tag: '${TAG}'")).commit();
    shop = application("shop", git());
    shop.substitute = new Substitute(Map.of(), List.of(new SourceSecretRef(ns)));
    shop.sync();
    pod("task-a", JOB, "task", NO_IMAGE);

    awaitCause("Pod %s/task-a cannot pull an image; the details are withheld");
    assertThat(Json.text(shop.objects()) + shop.report).doesNotContain("web:1");
  }

  @Test
  void thePodsOfAnotherApplicationsObjectAreNotShown() {
    shop = application("shop", inline(job("task", "")));
    shop.wake();
    pod("task-a", JOB, "task", NO_IMAGE);
    TestApplication rival = application("rival", inline(job("task", "")));
    rival.wake();

    rival.awaitReason("OwnershipConflict");
    assertThat(Json.text(rival.objects())).doesNotContain("task-a");
  }

  @Test
  void podsThatItsServiceAccountMayNotReadStayUnknown() {
    cluster.apply(
        ns,
        "test",
        "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: jobs}, rules: [{apiGroups: [batch], resources: [jobs], verbs: ['*']}]}");
    cluster.apply(
        ns,
        "test",
        "{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: jobs}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: jobs}, subjects: [{kind: ServiceAccount, name: deployer}]}");
    shop = application("shop", inline(job("task", "")));
    shop.serviceAccount = "deployer";
    shop.wake();
    pod("task-a", JOB, "task", NO_IMAGE);
    shop.until(() -> readsOf("pods") > 2);
    shop.wake();

    assertThat(shop.report.readiness().reason()).isEqualTo("WaitingForHealth");
    ObjectHealth task = shop.objects().objects().get(0);
    assertThat(task.pods()).isEmpty();
    assertThat(task.unread()).contains("forbidden", "deployer");
  }

  private void awaitCause(String cause) {
    shop.until(() -> shop.report.readiness().message().contains(cause.formatted(ns)));
    assertThat(List.of(shop.report.phase(), shop.report.readiness().reason()))
        .containsOnly("Degraded");
    assertThat(shop.status().health()).isEqualTo(HealthState.DEGRADED);
  }

  /** A watch makes two, before the first read. */
  private long readsOf(String plural) {
    return cluster.calls.stream().filter(call -> call.endsWith("/" + ns + "/" + plural)).count();
  }

  private void replicaSet(String deployment, int revision) {
    cluster.create(
        REPLICA_SET,
        ns,
        "test",
        """
        {apiVersion: apps/v1, kind: ReplicaSet,
         metadata: {name: %s-%s, annotations: {deployment.kubernetes.io/revision: '%s'}, %s},
         spec: {selector: {matchLabels: {app: web}},
           template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: web}]}}}}
        """
            .formatted(deployment, revision, revision, ownedBy(DEPLOYMENT, deployment)));
  }

  private void pod(String name, ResourceType type, String owner, String state) {
    cluster.create(
        POD,
        ns,
        "test",
        "{apiVersion: v1, kind: Pod, metadata: {name: %s, %s}, spec: {containers: [{name: web, image: 'web:1'}]}}"
            .formatted(name, ownedBy(type, owner)));
    setState(name, state);
  }

  private String ownedBy(ResourceType type, String name) {
    return "labels: %s, ownerReferences: [{apiVersion: %s, kind: %s, name: %s, uid: '%s'}]"
        .formatted(
            type.equals(REPLICA_SET)
                ? cluster.get(type, ns, name).at("/metadata/labels")
                : cluster.get(type, ns, name).at("/spec/template/metadata/labels"),
            type.apiVersion(),
            type.kind(),
            name,
            cluster.uid(type, ns, name));
  }

  private void setState(String pod, String state) {
    cluster.setStatus(
        POD,
        ns,
        pod,
        "{phase: Running, containerStatuses: [{name: web, image: 'web:1', imageID: '', ready: false, restartCount: 4, state: %s}]}"
            .formatted(state));
  }

  private void event(String reason, ResourceType type, String name, String message) {
    cluster.create(
        ResourceType.EVENT,
        ns,
        "test",
        "{apiVersion: v1, kind: Event, metadata: {name: %s.1}, type: Warning, reason: %s, message: '%s', involvedObject: {kind: %s, namespace: %s, name: %s, uid: '%s'}}"
            .formatted(name, reason, message, type.kind(), ns, name, cluster.uid(type, ns, name)));
  }
}
