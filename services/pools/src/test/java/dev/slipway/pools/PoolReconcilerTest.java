package dev.slipway.pools;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.common.controller.Report;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Action;
import dev.slipway.model.Metadata;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.apply.Outcomes;
import dev.slipway.model.conformance.Applier;
import dev.slipway.model.conformance.Conformance;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.model.preview.Preview;
import dev.slipway.pools.probe.ProbeVerdict;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PoolReconcilerTest {
  private static final String THREE = "instanceTemplate: v1, targetSize: 3";

  private static final String PROBED = "healthCheck: {tcp: {port: 80}}";

  private final PoolFixture site = new PoolFixture();

  @Test
  void passesTheConformanceKit() {
    site.template("v2", "{talosImage: {url: 'http://images.example.com/b.raw', checksum: '0'}}");
    Conformance.of(
            new Applier() {
              @Override
              public Map<ApplyRef, String> observe() {
                return site.all(Kinds.MACHINE).stream()
                    .collect(
                        toMap(
                            machine -> ReportedMachines.item("default", machine.name()),
                            machine -> "" + machine.metadata().generation()));
              }

              @Override
              public Collection<ApplyRef> plan() {
                return site.status().members().stream()
                    .map(member -> ReportedMachines.item("default", member.name()))
                    .toList();
              }

              @Override
              public List<Outcomes> converge() {
                return site.converge();
              }
            })
        .after(
            "declaring it beside a stranger",
            () -> {
              site.apply(
                  "Machine", "general-2", "{clusterRef: edge, role: worker, hostSelector: {}}");
              site.pool(THREE);
            })
        .after(
            "a new label", () -> site.pool(THREE + ", allInstancesConfig: {labels: {tier: web}}"))
        .after(
            "a held update",
            () ->
                site.pool(
                    "instanceTemplate: v2, targetSize: 3, updatePolicy: {mostDisruptiveAction: RESTART}"))
        .after("a substitution", () -> site.pool("instanceTemplate: v2, targetSize: 3"))
        .after("shrinking", () -> site.pool("instanceTemplate: v2, targetSize: 1"));

    assertThat(site.all(Kinds.MACHINE)).extracting(Snapshot::name).hasSize(2).contains("general-2");
  }

  @Test
  void aPoolAtRestIsWokenOnlyByItsOwnHostsAndThoseThatItCouldTake() {
    site.pool(THREE);
    site.converge();
    site.host(1, "provisioned", "HostClaim/default/" + site.members().get(0).name());
    site.host(6, "provisioned", "HostClaim/default/of-another-pool");
    site.host(7, "available", null);

    site.converge();
    assertThat(site.runs.ignored()).containsExactly(Kinds.HOST.key("default", "host-6"));

    site.template("large", "{hostSelector: {minCpus: 64}}");
    site.pool("instanceTemplate: large, targetSize: 4");
    site.converge();
    assertThat(site.report.readiness().holds()).isFalse();
    assertThat(site.runs.ignored()).isEmpty();
  }

  @Test
  void aShrinkOfMostOfALargePoolWaitsForApproval() {
    fill(60);

    site.pool("instanceTemplate: v1, targetSize: 6");
    assertThat(site.preview()).extracting(Preview.Change::impact).contains(Preview.Impact.HELD);
    assertThat(reasonWith("instanceTemplate: v1, targetSize: 6")).isEqualTo("ShrinkNeedsApproval");
    assertThat(site.report.held().summary())
        .isEqualTo("Shrinking from 60 to 6 would wipe 54 members");
    assertThat(site.members()).hasSize(60);

    site.runs.approve(site.report.held());
    assertThat(reasonWith("instanceTemplate: v1, targetSize: 0")).isEqualTo("ShrinkNeedsApproval");
    assertThat(reasonWith("instanceTemplate: v1, targetSize: 6")).isEqualTo("Ready");
    assertThat(site.members()).hasSize(6);
  }

  @Test
  void aLowerMaxReplicasIsAShrinkByHandAndTheAutoscalersOwnIsNot() {
    fill(24);
    site.recommended = 2;
    String scaled = "instanceTemplate: v1, autoscaler: {minReplicas: 1, maxReplicas: %s}";

    assertThat(reasonWith(scaled.formatted(2))).isEqualTo("ShrinkNeedsApproval");
    assertThat(reasonWith(scaled.formatted(24))).isEqualTo("Ready");
    assertThat(site.members()).hasSize(2);
  }

  @Test
  void aCorrectionKeepsTheMembersThatWereNotInTheFirstBatch() {
    fill(60);
    List<String> before = site.members().stream().map(Snapshot::name).toList();

    site.pool("instanceTemplate: v1, targetSize: 30");
    site.reconcile();
    reasonWith("instanceTemplate: v1, targetSize: 60");

    assertThat(site.members())
        .hasSize(60)
        .filteredOn(machine -> before.contains(machine.name()))
        .hasSize(57);
  }

  @Test
  void membersCarryThePoolsLabelsAndJoinTargetPoolsWhileTheyAreHealthy() {
    site.pool(
        THREE
            + ", targetPools: [ingress], allInstancesConfig: {labels: {tier: web}, metadata: {owner: us}}, healthCheck: {tcp: {port: 80}}");
    site.converge();
    site.health.put("general-2", ProbeVerdict.Health.UNHEALTHY);
    site.converge();

    assertThat(site.status().zones()).isEqualTo(Map.of("a", 1, "b", 1, "c", 1));
    assertThat(site.members().get(0).metadata().labels())
        .containsEntry("slipway.dev/pool", "general")
        .containsEntry("slipway.dev/version", "default");
    assertThat(site.memberships().get(0).nodeLabels()).containsEntry("tier", "web");
    assertThat(site.memberships().get(0).nodeAnnotations()).isEqualTo(Map.of("owner", "us"));
    assertThat(site.memberships())
        .extracting(PoolMembership::targetPools)
        .containsExactly(List.of("ingress"), List.of(), List.of("ingress"));
    assertThat(site.status().members().get(0).message())
        .isEqualTo("Its health check has not passed: it was refused");
    assertThat(site.probed.values()).hasSize(3).allMatch(target -> target.startedAt() != null);
  }

  @Test
  void waitForInstancesDecidesWhatReadyMeans() {
    site.template("v2", "{}");
    site.stuck.put("v1", "WaitingForTalosApi");
    assertThat(reasonWith(THREE)).isEqualTo("Ready");
    assertThat(reasonWith(THREE + ", waitForInstances: {enabled: true}"))
        .isEqualTo("WaitingForMembers");

    site.stuck.clear();
    String lazy = "instanceTemplate: v2, targetSize: 3, updatePolicy: {type: OPPORTUNISTIC}, ";
    assertThat(reasonWith(lazy + "waitForInstances: {enabled: true, status: STABLE}"))
        .isEqualTo("Ready");
    assertThat(reasonWith(lazy + "waitForInstances: {enabled: true, status: UPDATED}"))
        .isEqualTo("MembersOutdated");
  }

  @Test
  void waitsForWhatItNamesAndRemembersATemplateThatIsDeleted() {
    assertThat(reasonWith("instanceTemplate: v9, targetSize: 3")).isEqualTo("TemplateNotFound");
    assertThat(reasonWith(THREE + ", autoHealing: {healthCheck: other}"))
        .isEqualTo("HealthCheckNotFound");
    assertThat(site.members()).isEmpty();

    site.apply(
        "MachinePool",
        "other",
        "{clusterRef: edge, instanceTemplate: v1, healthCheck: {tcp: {port: 80}}}");
    site.converge();
    assertThat(site.probed).hasSize(3);

    site.stored.remove(Kinds.MACHINE_TEMPLATE.key("default", "v1"));
    assertThat(reasonWith("instanceTemplate: v1, targetSize: 4")).isEqualTo("Ready");
    assertThat(site.members()).hasSize(4);
  }

  @Test
  void aShortageIsAConditionThatSaysWhatIsMissing() {
    site.template("big", "{hostSelector: {minCpus: 64}}");

    assertThat(reasonWith("instanceTemplate: big, targetSize: 2")).isEqualTo("HostShortage");
    assertThat(site.report.facts())
        .filteredOn(fact -> fact.type().equals("HostsAvailable") && !fact.holds())
        .extracting(Report.Fact::message)
        .containsExactly(
            "2 of 2 members cannot be made: no free host fits MachineTemplate big (6 not matching its hostSelector)");
  }

  @Test
  void keepsTheAutoscalersSizeWhenThatIsTakenAway() {
    site.recommended = 4;
    reasonWith("instanceTemplate: v1, autoscaler: {minReplicas: 1, maxReplicas: 6}");
    assertThat(site.status().autoscaler().winner()).isEqualTo("cpu");

    reasonWith("instanceTemplate: v1");
    assertThat(site.members()).hasSize(4);
    assertThat(site.status().autoscaler()).isNull();
  }

  @Test
  void aClusterUpgradeReachesMembersAfterTheControlPlanes() {
    ResourceKey controlPlane =
        site.apply("Machine", "cp", "{clusterRef: edge, role: controlplane, hostSelector: {}}");
    site.report(controlPlane, "Ready", Map.of("controlPlaneVersion", "v1.34.3"));
    reasonWith(THREE);

    site.cluster("v1.35.0");
    site.converge();
    assertThat(site.memberships())
        .extracting(member -> member.pins().kubernetesVersion())
        .containsOnly("v1.34.3");
    assertThat(site.status().clusterGeneration()).isEqualTo(1);

    site.report(controlPlane, "Ready", Map.of("controlPlaneVersion", "v1.35.0"));
    site.converge();
    assertThat(site.memberships())
        .extracting(member -> member.pins().kubernetesVersion())
        .containsOnly("v1.35.0");
    assertThat(site.status().clusterGeneration()).isEqualTo(2);
  }

  @Test
  void aControlPlaneWhoseVersionIsPinnedHoldsNoUpgradeOnceItIsReady() {
    ResourceKey controlPlane =
        site.apply("Machine", "cp", "{clusterRef: edge, role: controlplane, hostSelector: {}}");
    reasonWith(THREE);
    site.cluster("v1.34.4");
    site.report(
        controlPlane,
        "Ready",
        Map.of("controlPlaneVersion", "v1.34.9", "ready", true, "clusterGeneration", 2));
    site.converge();

    assertThat(site.status().clusterGeneration()).isEqualTo(2);
  }

  @Test
  void aPreviewTellsTheLeastThatEachChangeNeeds() {
    reasonWith("instanceTemplate: v1, targetSize: 1");
    Map<String, Preview.Impact> impacts =
        Map.of(
            "{extraPatches: [{machine: {sysctls: {vm.swappiness: '1'}}}]}", Preview.Impact.UPDATE,
            "{extraPatches: [{machine: {env: {GRPC_GO_LOG_SEVERITY_LEVEL: info}}}]}",
                Preview.Impact.REBOOT,
            "{talosVersion: v1.12.7}", Preview.Impact.REBOOT,
            "{extraPatches: [{machine: {kubelet: {registerWithFQDN: true}}}]}", Preview.Impact.WIPE,
            "{talosImage: {url: 'http://images.example.com/b.raw', checksum: '0'}}",
                Preview.Impact.WIPE);
    site.pool("instanceTemplate: v2, targetSize: 1");

    impacts.forEach(
        (template, impact) -> {
          site.template("v2", template);
          assertThat(site.preview())
              .as(template)
              .extracting(change -> change.ref().name() + " " + change.impact())
              .containsExactly("default/general-1 " + impact);
        });
  }

  @Test
  void restartAndReplaceReachTheMembersThatTheyName() {
    reasonWith(THREE);
    site.act(Action.Verb.RESTART, null);
    site.converge();
    site.act(Action.Verb.REPLACE, "general-2");
    site.converge();

    assertThat(site.members())
        .extracting(
            machine -> machine.name() + " " + machine.spec().membership().orders().restarts())
        .containsExactly("general-1 1", "general-3 1", "general-4 0");
    site.act(Action.Verb.RESTART, "general-2");
    assertThat(site.runs.refusals())
        .containsExactly("the pool has no member general-2, or it is leaving");
  }

  @Test
  void aLostDatabaseChangesNoMachine() {
    reasonWith(THREE + ", targetPools: [ingress]");
    site.act(Action.Verb.RESTART, "general-1");
    reasonWith("instanceTemplate: v1, targetPools: [ingress]");
    List<Metadata> before = site.members().stream().map(Snapshot::metadata).toList();

    site.runs.restoreProgress(null);
    site.converge();

    assertThat(site.members()).extracting(Snapshot::metadata).isEqualTo(before);
  }

  @Test
  void aMemberThatHangsJustAfterALostDatabaseIsNotTakenForOneThatBoots() {
    reasonWith(
        "instanceTemplate: v1, targetSize: 1, autoHealing: {initialDelaySec: 30}, " + PROBED);
    site.health.put("general-1", ProbeVerdict.Health.UNHEALTHY);
    site.stuck.put("v1", "WaitingForTalosApi");

    site.converge();

    site.runs.restoreProgress(null);
    site.converge();
    site.now = site.now.plusSeconds(60);
    site.converge();

    assertThat(site.memberships().get(0).orders().restarts()).isEqualTo(1);
  }

  @Test
  void takesOverTheHostsOfAnOrphanedPoolOfItsName() {
    site.host(2, "provisioned", "HostClaim/default/general-7");
    site.host(3, "provisioned", "HostClaim/default/stranger");
    reasonWith("instanceTemplate: v1, targetSize: 2");

    assertThat(site.status().members())
        .extracting(member -> member.name() + " " + member.zone())
        .containsExactly("general-7 b", "general-8 a");
  }

  @Test
  void takesBackTheMembersThatItMadeAfterItsBackup() {
    reasonWith("instanceTemplate: v1, targetSize: 1");
    site.host(3, "provisioned", "HostClaim/default/general-2");
    site.host(2, "provisioned", "HostClaim/default/general-3");
    site.converge();
    assertThat(site.members()).hasSize(1);

    site.pool("instanceTemplate: v1, targetSize: 3");

    site.reconcile();
    assertThat(site.progress().memberList().members())
        .extracting(member -> member.name() + " " + member.zone())
        .containsExactly("general-1 a", "general-2 c", "general-3 b");
  }

  @Test
  void isDeletedOnlyOnceItsMachinesAreGone() {
    reasonWith(THREE);

    site.runs.markForDeletion();
    site.run(PoolReconciler::cleanUp);
    assertThat(site.report.phase()).isEqualTo(Status.DELETING);

    site.runs.takeResults();
    site.run(PoolReconciler::cleanUp);

    assertThat(site.report).isEqualTo(Report.deleted());
    assertThat(site.runs.takeResults().get(0).outcomes().all())
        .hasSize(3)
        .allMatch(Outcome.Pruned.class::isInstance);
  }

  @Test
  void healingHoldsUnlessTheClusterSaysThatItsApiAnswers() {
    site.report(
        Kinds.CLUSTER.key("default", "edge"),
        "ConfigInvalid",
        Map.of("kubeconfigRef", Map.of("name", "edge-kubeconfig")));
    site.health.put("general-1", ProbeVerdict.Health.UNHEALTHY);
    reasonWith("instanceTemplate: v1, targetSize: 1, autoHealing: {}, " + PROBED);
    site.now = site.now.plusSeconds(400);
    site.converge();
    assertThat(site.report.readiness().reason()).isEqualTo("ClusterUnreachable");

    site.cluster("v1.34.3");
    site.converge();
    assertThat(site.memberships().get(0).orders().restarts()).isEqualTo(1);
  }

  @Test
  void aPoolThatHasYetToShrinkIsNotReady() {
    reasonWith(THREE + ", " + PROBED);
    site.health.put("general-1", ProbeVerdict.Health.UNKNOWN);
    assertThat(reasonWith("instanceTemplate: v1, targetSize: 2, " + PROBED))
        .isEqualTo("WaitingForMembers");
    assertThat(site.members()).hasSize(3);
  }

  @Test
  void aPreviewNamesTheMembersThatWouldGo() {
    site.health.put("general-1", ProbeVerdict.Health.UNHEALTHY);
    reasonWith(THREE + ", " + PROBED);
    String scaled =
        "instanceTemplate: v1, %s, autoscaler: {minReplicas: 1, maxReplicas: 2, mode: '%s'}";

    site.pool(scaled.formatted(PROBED, "ON"));
    assertThat(site.preview())
        .extracting(change -> change.ref().name())
        .containsExactly("default/general-1");
    for (String mode : List.of("OFF", "ONLY_UP")) {
      site.pool(scaled.formatted(PROBED, mode));
      assertThat(site.preview()).isEmpty();
    }
  }

  @Test
  void aRebootThatASettledMemberComesToNeedKeepsToTheUpdatePolicy() {
    String refreshesOnly = THREE + ", updatePolicy: {mostDisruptiveAction: REFRESH}";
    reasonWith(refreshesOnly);
    site.stuck.put("v1", PoolMembership.REBOOT_NOT_ALLOWED);
    assertThat(reasonWith(refreshesOnly)).isEqualTo("TooDisruptive");
    reasonWith(THREE + ", updatePolicy: {maxUnavailable: {fixed: 1}}");
    assertThat(site.memberships())
        .extracting(member -> member.orders().updates())
        .containsExactly(2, 1, 1);
  }

  private String reasonWith(String fields) {
    site.pool(fields);
    site.converge();
    return site.report.readiness().reason();
  }

  private void fill(int size) {
    for (int number = 7; number <= size; number++) {
      site.host(number, "available", null);
    }
    assertThat(reasonWith("instanceTemplate: v1, targetSize: " + size)).isEqualTo("Ready");
  }
}
