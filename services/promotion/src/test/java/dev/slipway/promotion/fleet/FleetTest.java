package dev.slipway.promotion.fleet;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.common.controller.ChildResource;
import dev.slipway.model.Action;
import dev.slipway.model.Digests;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Json;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.ApplyResult;
import dev.slipway.model.apply.Outcomes;
import dev.slipway.model.conformance.Applier;
import dev.slipway.model.conformance.Conformance;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ExternalClusterSpec;
import dev.slipway.model.kinds.cluster.MaintenanceSchedule;
import dev.slipway.model.kinds.fleet.FleetStatus.Verdict;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A Fleet's rules, and the accidents that users of other fleet tools have had. */
class FleetTest {
  private static final String ADD_ONS = "addonSet: {calico: {version: v3.32.0}}\n";
  private static final String VERSIONS =
      "versions: {talosVersion: v1.13.9, kubernetesVersion: v1.35.0}\n";
  private static final String CLUSTER =
      """
      controlPlaneEndpoint: {host: 192.0.2.10}
      talosVersion: v1.12.6
      kubernetesVersion: v1.34.3
      talosImage: {url: "http://images.example.com/a.raw", checksum: abc}
      versionsFrom: {fleetRef: stores}
      """;

  private FleetSite site = FleetSite.running(FleetSite.SPEC);

  @Test
  void childrenAreOrdinaryApplicationsWithTheClustersValuesAndAPinnedCommit() {
    site.values("early-1", "{replicas: 5}");
    site.settle();

    var child =
        site.resources.find(Kinds.APPLICATION, "default", "stores-early-1-shop").orElseThrow();
    assertThat(child.metadata().labels()).containsEntry("slipway.dev/fleet", "stores");
    assertThat(Json.text(child.spec().source().git().chart()))
        .isEqualTo(
            "{\"releaseName\":\"shop\",\"values\":{\"replicas\":5,\"store\":\"in early-1\"}}");
    assertThat(site.writes)
        .as("a stage that it does not change passes at once")
        .containsExactly("early-1 c1");
  }

  @Test
  void aCommitToTheValuesOfARepositorysChartIsAReleaseToo() {
    String source =
        "source: {helm: {repository: 'https://charts.example.com', chart: web, valuesGit: {url: 'https://git.example.com/shop.git', files: [a.yaml]}}}\n";
    site = FleetSite.running(FleetSite.SPEC.replaceFirst("(?s)source:.*(?=promotion:)", source));
    release("c2");

    assertThat(site.resources.all(Kinds.FLEET_SOURCE)).hasSize(2);
    assertThat(site.writes).containsExactly("lab-1 c2");
  }

  @Test
  void aCommitGoesStageByStageAndWaitsOutEachDuration() {
    release("c2");
    site.now = site.now.plus(Duration.ofMinutes(29));
    site.settle();
    assertThat(site.writes).containsExactly("lab-1 c2");
    assertThat(site.message()).contains("Stage lab", "can pass at");

    site.finish();
    assertThat(site.writes).containsExactly("lab-1 c2", "early-1 c2", "rest-1 c2");
    assertThat(site.reason()).isEqualTo("Ready");
  }

  @Test
  void aFailureRollsBackNewestFirstAndIsRemembered() {
    site.troubles.put("early-1 c2", "WaveTimedOut");
    release("c2");
    site.finish();
    assertThat(site.writes).containsExactly("lab-1 c2", "early-1 c2", "early-1 c1", "lab-1 c1");
    assertThat(site.reason()).isEqualTo("ReleaseRolledBack");
    assertThat(site.status().releases().get(0).verdicts())
        .isEqualTo(Map.of("lab", Verdict.PASSED, "early", Verdict.FAILED));

    release("c3");
    site.finish();
    site.writes.clear();
    release("c2");
    assertThat(site.writes).isEmpty();
    assertThat(site.message()).contains("the same as an earlier release that has failed");

    site.troubles.clear();
    site.ask(Action.Verb.RETRY);
    site.finish();
    assertThat(site.commits().values()).containsOnly("c2");
  }

  @Test
  void anUnrelatedEditDoesNotBringBackACommitThatWasRolledBack() {
    release("c2");
    site.finish();
    site.ask(Action.Verb.ROLLBACK);
    site.finish();

    site.values("lab-1", "{replicas: 5}");
    site.finish();
    site.run.edit(FleetSite.spec(FleetSite.SPEC.replace("replicas: 2", "replicas: 3")));
    site.finish();
    assertThat(site.commits().values()).containsOnly("c1");
    assertThat(site.message()).contains("still has the revision of a release that has failed");

    release("c3");
    site.finish();
    assertThat(site.commits().values()).containsOnly("c3");
  }

  @Test
  void anApprovalShowsAllThatItShipsAndPromoteDoesNotReplaceIt() {
    site.run.edit(
        FleetSite.spec(FleetSite.SPEC.replace("name: rest,", "name: rest, approval: true,")));
    release("c2");
    site.finish();
    site.values("rest-1", "{replicas: 5}");
    site.finish();
    assertThat(site.held.items()).containsExactlyInAnyOrder("shop at c2", "new values of rest-1");

    site.ask(Action.Verb.PROMOTE);
    assertThat(site.commits()).containsEntry("rest-1", "c1");
  }

  @Test
  void anApprovalNamesEveryClusterThatGetsNewValues() {
    var changes = new ReleaseCutter.Changes(List.of(), List.of("a", "b", "c", "d"));

    assertThat(changes.inShort()).containsExactly("new values of a, b, c and 1 more");
    assertThat(changes.inFull()).hasSize(4).endsWith("new values of d");
  }

  @Test
  void aFirstReleaseThatIsAbortedIsNotCalledRolledBack() {
    site = new FleetSite(FleetSite.SPEC);
    site.cluster("lab-1", "role=store,ring=lab");
    site.settle();
    site.ask(Action.Verb.ABORT);

    assertThat(site.reason()).isEqualTo("ReleaseHalted");
  }

  @Test
  void anErrorThatMayPassFailsOnlyOnceItHasLasted() {
    site.troubles.put("lab-1 c2", "ApplyFailed");
    release("c2");
    assertThat(site.reason()).isEqualTo("Releasing");
    site.finish();
    assertThat(site.writes).containsExactly("lab-1 c2", "lab-1 c1");
  }

  @Test
  void aHaltedReleaseStaysAndCannotRideOnALaterOneThatChangesNothingInItsStage() {
    site = FleetSite.running(FleetSite.SPEC + "  onFailure: hold\n");
    site.troubles.put("lab-1 c2", "HookFailed");
    release("c2");
    assertThat(site.reason()).isEqualTo("ReleaseHalted");

    site.values("rest-1", "{replicas: 9}");
    site.finish();
    assertThat(site.writes).containsExactly("lab-1 c2");

    site.ask(Action.Verb.ABORT);
    assertThat(site.commits().values()).containsOnly("c1");
  }

  @Test
  void anEmptySelectionHoldsAndDeletesNothing() {
    List.of("lab-1", "early-1", "rest-1")
        .forEach(name -> site.resources.remove(site.clusterNamed(name).key()));
    site.finish();
    assertThat(site.reason()).isEqualTo("NoClusterSelected");
    assertThat(site.held).isNull();

    List.of("lab", "early", "rest")
        .forEach(ring -> site.cluster(ring + "-1", "role=store,ring=" + ring));
    site.settle();
    assertThat(site.reason()).isEqualTo("Ready");
    assertThat(site.writes).isEmpty();
    assertThat(site.deleted).isEmpty();
  }

  @Test
  void aClusterThatLosesItsLabelKeepsEverythingUntilThatIsApproved() {
    site.cluster("rest-2", "role=store");
    site.settle();
    site.cluster("rest-2", "role=other");
    release("c2");
    site.finish();
    assertThat(site.commits()).containsEntry("rest-2", "c1").containsEntry("rest-1", "c2");
    assertThat(site.held.items())
        .containsExactly("Delete Application stores-rest-2-shop in cluster rest-2");

    site.approve();
    assertThat(site.deleted).containsExactly("stores-rest-2-shop");
    assertThat(site.reason()).isEqualTo("Ready");
  }

  @Test
  void healthFromBeforeTheChangePassesNoStage() {
    site.slow.add("lab-1");
    release("c2");
    site.finish();

    assertThat(site.writes).containsExactly("lab-1 c2");
    assertThat(site.message()).contains("has not reported on its newest spec");
    assertThat(site.status().stages().get(0).stalledSince())
        .isBefore(site.now.minus(Duration.ofHours(2)));
  }

  @Test
  void anEmptyStageHoldsUntilAPersonPassesIt() {
    site.cluster("lab-1", "role=store");
    release("c2");
    site.finish();
    assertThat(site.writes).isEmpty();
    assertThat(site.message()).contains("the stage has no cluster");

    site.ask(Action.Verb.PROMOTE);
    assertThat(site.commits().values()).containsOnly("c2");
  }

  @Test
  void aRestartOrAnUpgradeOfSlipwayChangesNoChild() {
    // As if an earlier Slipway had filled in another default.
    var child = site.applications().get(0);
    site.store(
        Kinds.APPLICATION,
        child.name(),
        child.metadata().labels(),
        child.metadata().ownerReferences(),
        child.spec().withServiceAccountName("earlier"));
    site.restart();
    site.cluster("lab-1", "role=store,ring=lab,unused=label");
    site.finish();

    assertThat(site.writes).isEmpty();
    assertThat(site.status().releases()).hasSize(1);
  }

  @Test
  void aChildThatArrivesDuringARunGetsNoTwin() {
    var fleet = site.run.stored();
    FleetReader reader = new FleetReader(site.run, fleet.metadata(), fleet.spec());
    FleetObservation seen =
        reader
            .observe(
                reader.clusters(site.now),
                Optional.of(Map.of(FleetHistoriesTest.SOURCE, "c1")),
                1,
                site.now)
            .withChildren(Map.of());

    assertThat(FleetPlanner.plan(FleetProgress.NONE, seen, new ContentCache()).writes())
        .extracting(ChildResource::name)
        .containsExactly("stores-lab-1-shop");
  }

  @Test
  void aFleetWhoseProgressIsLostWritesNothingThatIsThereAlready() {
    site.run.restoreProgress(null);
    site.finish();

    assertThat(site.writes).isEmpty();
    assertThat(site.message()).isEqualTo("Release 2 runs on 3 of 3 clusters");
  }

  @Test
  void aMissingValueOrAFailedRenderHoldsThatClusterAlone() {
    site.cluster("early-2", "role=store,ring=early");
    site.settle();
    site.values("early-1", "{replicas: null}");
    site.troubles.put("rest-1 c2", "RenderFailed");
    release("c2");
    site.finish();

    assertThat(site.commits()).containsEntry("early-1", "c1").containsEntry("early-2", "c2");
    assertThat(lagging())
        .containsExactly(
            "early-1 Held: The Fleet's spec.applications[0].source.git.chart.values.replicas needs ${values.replicas}, which has no value",
            "rest-1 Held: Application stores-rest-1-shop: RenderFailed");
    assertThat(site.deleted).isEmpty();
  }

  @Test
  void aMissingVariableOrADisputedLabelHoldsItsCluster() {
    for (String reason : List.of("SubstitutionFailed", "NamespaceNotLabelled")) {
      site = FleetSite.running(FleetSite.SPEC);
      site.troubles.put("rest-1 c2", reason);
      release("c2");
      site.finish();
      assertThat(lagging())
          .containsExactly("rest-1 Held: Application stores-rest-1-shop: " + reason);
    }
  }

  @Test
  void absentClustersArePassedOverUpToTheLimitAndNamed() {
    List.of("early-2", "early-3").forEach(name -> site.cluster(name, "role=store,ring=early"));
    site.settle();
    List.of("early-1", "early-2").forEach(name -> site.reach(name, false));
    release("c2");
    site.finish();
    assertThat(site.message()).contains("is held by early-1, early-2, and maxAbsent comes to 1");
    assertThat(site.commits()).containsEntry("early-3", "c2").containsEntry("rest-1", "c1");

    site.reach("early-2", true);
    site.settle();
    assertThat(site.commits()).containsEntry("rest-1", "c2").containsEntry("early-1", "c1");
    assertThat(site.message()).startsWith("Release 2 has passed, without early-1");
  }

  @Test
  void aClusterThatGoesAwayWhileItIsChangedIsNotPassedOver() {
    site.cluster("early-2", "role=store,ring=early");
    site.settle();
    site.troubles.put("early-1 c2", "WaitingForHealth");
    release("c2");
    site.finish();
    site.reach("early-1", false);
    site.finish();

    assertThat(site.commits()).containsEntry("early-2", "c1").containsEntry("rest-1", "c1");
    assertThat(site.message()).contains("early-1 went away while it was being changed");
  }

  @Test
  void aNewOrReturningClusterGetsTheLastReleaseThatPassedItsStage() {
    site =
        FleetSite.running(FleetSite.SPEC.replace("duration: 30m", "duration: 30m, maxAbsent: 1"));
    site.cluster("lab-2", "role=store,ring=lab");
    site.settle();
    site.reach("lab-2", false);
    release("c2");
    site.finish();
    release("c3");

    site.reach("lab-2", true);
    site.cluster("lab-3", "role=store,ring=lab");
    site.cluster("rest-2", "role=store");
    site.settle();
    assertThat(site.commits())
        .containsEntry("lab-1", "c3")
        .containsEntry("lab-2", "c2")
        .containsEntry("lab-3", "c2")
        .containsEntry("rest-2", "c2");
    site.finish();
    assertThat(site.commits().values()).containsOnly("c3");
  }

  @Test
  void oneRolloutJudgesTheWholeStageSoItsChanceOfErrorIsTheStages() {
    IntStream.range(2, 201).forEach(number -> site.cluster("lab-" + number, "role=store,ring=lab"));
    site.settle();
    site.run.edit(FleetSite.spec(FleetSite.SPEC + "  policyRef: slos\n"));
    release("c2");
    site.finish();

    var rollouts = site.resources.all(Kinds.ROLLOUT);
    assertThat(rollouts).hasSize(1);
    assertThat(rollouts.get(0).spec().targets())
        .singleElement()
        .satisfies(
            target -> {
              assertThat(target.canary().clusters()).hasSize(200);
              assertThat(target.stable().clusters()).containsExactly("early-1", "rest-1");
            });
    assertThat(site.commits()).as("time alone passes nothing").containsEntry("early-1", "c1");

    var outcome =
        new RolloutStatus.Outcome(
            RolloutStatus.Result.ROLLED_BACK, "ObjectiveFailed", "Too many errors", site.now);
    site.setStatus(
        rollouts.get(0),
        "RolledBack",
        "ObjectiveFailed",
        new RolloutStatus(List.of(), null, null, List.of(), outcome, null));
    site.settle();
    assertThat(site.commits().values()).containsOnly("c1");
  }

  @Test
  void aSecondReleaseStartsAtTheFirstStageAndOvertakesNone() {
    site.slow.add("early-1");
    release("c2");
    site.finish();
    release("c3");
    site.finish();
    assertThat(site.writes).containsExactly("lab-1 c2", "early-1 c2", "lab-1 c3");

    site.slow.clear();
    site.finish();
    assertThat(site.writes).endsWith("early-1 c3", "rest-1 c2", "rest-1 c3");
  }

  @Test
  void anApprovalCoversOneReleaseInOneStage() {
    site.run.edit(
        FleetSite.spec(FleetSite.SPEC.replace("name: rest,", "name: rest, approval: true,")));
    release("c2");
    site.finish();
    HeldPlan second = site.held;
    release("c3");
    site.finish();
    site.run.approve(second);
    site.settle();
    assertThat(site.commits()).containsEntry("rest-1", "c1");

    site.approve();
    assertThat(site.commits()).containsEntry("rest-1", "c3");
    release("c4");
    site.finish();
    assertThat(site.held.summary()).isEqualTo("Release 4 waits to enter stage rest");
  }

  @Test
  void aWindowGatesAReleaseAndNoRollback() {
    MaintenanceSchedule nights =
        FleetSite.read(
            "{timezone: Europe/Berlin, windows: [{start: '0 1 * * *', duration: 1h}]}",
            MaintenanceSchedule.class);
    site.cluster(
        "lab-1",
        "role=store,ring=lab",
        new ExternalClusterSpec(new SecretKeyRef("s", "k"), null, nights, List.of()));
    site.troubles.put("early-1 c2", "WaveTimedOut");
    release("c2");
    assertThat(site.writes).isEmpty();
    assertThat(site.message())
        .endsWith(
            "lab-1 is outside its maintenance windows, and opens at 2030-01-08 01:00 Europe/Berlin");

    site.now = Instant.parse("2030-01-08T00:59:00Z");
    site.finish();
    assertThat(site.writes).containsExactly("lab-1 c2", "early-1 c2", "early-1 c1", "lab-1 c1");
  }

  @Test
  void theOrderIsTalosKubernetesAddOnsApplicationsAndVersionsNeverGoBack() {
    upgradable("lab-1", CLUSTER);
    site.head = "c2";
    site.answer();
    site.run.edit(FleetSite.spec(VERSIONS + ADD_ONS + FleetSite.SPEC));
    site.troubles.put("lab-1 c2", "WaveTimedOut");
    site.settle();
    assertThat(site.writes).containsExactly("lab-1 v1.13.9 v1.34.3");
    site.reach("lab-1", true);
    site.settle();
    site.reach("lab-1", true);
    site.settle();

    assertThat(site.writes)
        .containsExactly(
            "lab-1 v1.13.9 v1.34.3",
            "lab-1 v1.13.9 v1.35.0",
            "lab-1 add-ons",
            "lab-1 c2",
            "lab-1 c1");
    assertThat(site.held.items()).containsExactly("Delete AddonSet stores-lab-1 in cluster lab-1");
  }

  @Test
  void anUpgradeThatFailsHaltsTheRelease() {
    upgradable("lab-1", CLUSTER);
    site.run.edit(FleetSite.spec(VERSIONS + FleetSite.SPEC));
    site.settle();
    site.setStatus(
        site.clusterNamed("lab-1"),
        "Blocked",
        "UpgradeFellBack",
        site.clusterNamed("lab-1").details().orElseThrow());
    site.finish();

    assertThat(site.reason()).isEqualTo("ReleaseHalted");
    assertThat(site.writes).containsExactly("lab-1 v1.13.9 v1.34.3");
  }

  @Test
  void versionsThatNoEarlierStageCanTryOrThatSkipAStepAreHeld() {
    upgradable("rest-1", CLUSTER);
    site.run.edit(FleetSite.spec(VERSIONS + FleetSite.SPEC));
    site.finish();
    assertThat(site.message())
        .contains("would upgrade rest-1, and no cluster of this stage takes its versions");

    upgradable("lab-1", CLUSTER.replace("v1.34.3", "v1.33.1"));
    site.finish();
    assertThat(site.message()).contains("in one step");
    assertThat(site.writes).isEmpty();
  }

  @Test
  void anExistingApplicationIsTakenOverUnderItsOwnNameOnceThatIsApproved() {
    site.cluster("rest-2", "role=store");
    site.store(
        Kinds.APPLICATION,
        "old-shop",
        Map.of("team", "a"),
        List.of(),
        FleetSite.read(
            "{clusterRef: rest-2, source: {git: {url: 'https://git.example.com/shop', revision: main}}}",
            ApplicationSpec.class));
    site.finish();
    assertThat(site.writes).isEmpty();
    assertThat(site.held.items())
        .containsExactly("Take over Application old-shop in cluster rest-2");

    site.approve();
    var child = site.resources.find(Kinds.APPLICATION, "default", "old-shop").orElseThrow();
    assertThat(child.spec().source().git().chart().releaseName()).isEqualTo("old-shop");
    assertThat(child.metadata().labels())
        .containsEntry("team", "a")
        .containsEntry("slipway.dev/fleet", "stores");
    assertThat(site.applications()).hasSize(4);
    assertThat(site.reason()).isEqualTo("Ready");
  }

  @Test
  void rollbackGoesToTheReleaseBeforeAndIsRefusedWithoutOne() {
    site.run.ask(Action.Verb.ROLLBACK);
    site.run.run(run -> site.controller.reconcile(run, site.now));
    assertThat(site.run.refusals()).containsExactly("no earlier release has passed every stage");

    release("c2");
    site.finish();
    site.ask(Action.Verb.ROLLBACK);
    assertThat(site.writes).endsWith("rest-1 c1", "early-1 c1", "lab-1 c1");
  }

  @Test
  void aValueStaysAValueAndCannotNameAFile() {
    site.run.edit(
        FleetSite.spec(
            FleetSite.SPEC
                .replace("https://git.example.com/shop.git", "'${values.url}'")
                .replace(
                    "{replicas: 2}",
                    "{replicas: '${cluster.name}\\n  b: c', url: 'https://git.example.com/shop.git'}")));
    site.values("rest-1", "{url: 'file:///etc'}");
    site.finish();

    assertThat(
            site.applications()
                .get(0)
                .spec()
                .source()
                .git()
                .chart()
                .values()
                .path("replicas")
                .asText())
        .isEqualTo("${cluster.name}\\n  b: c");
    assertThat(lagging())
        .singleElement()
        .asString()
        .contains("rest-1 Held", "file:// URL from a placeholder");
  }

  @Test
  void itsResultsAccountForEveryCluster() {
    site.run.takeResults();
    Applier fleet =
        new Applier() {
          @Override
          public Map<ApplyRef, String> observe() {
            return site.applications().stream()
                .collect(
                    toMap(
                        child -> FleetReports.itemOf(child.spec().clusterRef()),
                        child -> Digests.of(child.spec())));
          }

          @Override
          public Collection<ApplyRef> plan() {
            return site.resources.all(Kinds.EXTERNAL_CLUSTER).stream()
                .filter(cluster -> cluster.metadata().labels().containsValue("store"))
                .map(cluster -> FleetReports.itemOf(cluster.name()))
                .toList();
          }

          @Override
          public List<Outcomes> converge() {
            site.finish();
            return site.run.takeResults().stream().map(ApplyResult::outcomes).toList();
          }
        };

    Conformance.of(fleet)
        .after("a commit", () -> site.head = "c2")
        .after("a new cluster", () -> site.cluster("rest-2", "role=store"))
        .after(
            "a commit while one is away",
            () -> {
              site.reach("rest-2", false);
              site.head = "c3";
            })
        .after("its return", () -> site.reach("rest-2", true))
        .after("a lost label", () -> site.cluster("rest-2", "role=other"))
        .after("approving that", () -> site.run.approve(site.held));
    assertThat(site.deleted).containsExactly("stores-rest-2-shop");
  }

  @Test
  void everyReasonThatItJudgesAChildByIsOneThatAServiceGives() throws IOException {
    String reference = Files.readString(Path.of("../../docs/reference/reasons.md"));

    assertThat(Stream.concat(FleetChild.STATES.keySet().stream(), FleetChild.ERRORS.stream()))
        .allMatch(reason -> reference.contains("`" + reason + "`"));
  }

  private void release(String commit) {
    site.head = commit;
    site.settle();
  }

  private void upgradable(String name, String spec) {
    site.resources.remove(site.clusterNamed(name).key());
    site.cluster(
        name, "role=store,ring=" + name.replace("-1", ""), FleetSite.read(spec, ClusterSpec.class));
  }

  private List<String> lagging() {
    return site.status().stages().stream()
        .flatMap(stage -> stage.lagging().stream())
        .map(cluster -> cluster.name() + " " + cluster.state().label() + ": " + cluster.message())
        .toList();
  }
}
