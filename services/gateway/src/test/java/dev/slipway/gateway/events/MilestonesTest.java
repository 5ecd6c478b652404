package dev.slipway.gateway.events;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.Json;
import dev.slipway.model.Status;
import dev.slipway.model.event.StatusUpdate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MilestonesTest {
  private static final String READY =
      "'conditions': [{'type': 'Ready', 'status': 'True', 'reason': 'Ready', 'message': 'Well'}]";

  @Test
  void aRolloutsVerdictsAreThoseOfItsObjectivesAndItsOutcome() {
    String objectives =
        "'objectives': [{'name': 'errors', 'readings': [{'step': 1, 'verdict': 'Pass'}, {'step': 2, 'verdict': '%s', 'reason': 'R', 'message': '9 in 10 fail'}]}]";

    assertThat(said("Rollout", objectives.formatted("Undecided"), Map.of()))
        .containsExactly("WAITING Phase: ");
    assertThat(
            said(
                "Rollout",
                objectives.formatted("Fail")
                    + ", 'outcome': {'result': 'RolledBack', 'message': 'Too many errors'}",
                Map.of()))
        .containsExactly(
            "VERDICT Fail: Step 2, objective errors: 9 in 10 fail",
            "VERDICT RolledBack: Too many errors");
  }

  @Test
  void aFleetsVerdictsAreThoseOfEachReleaseInEachStage() {
    String fleet =
        """
        , 'stages': [{'name': 'test'}, {'name': 'eu'}, {'name': 'us'}],
        'releases': [{'number': 4, 'summary': 'v2', 'failure': 'paris failed',
          'verdicts': {'test': 'Passed', 'eu': 'Failed', 'us': 'Pending'}}]""";

    assertThat(said("Fleet", READY + fleet, Map.of()))
        .containsExactly(
            "VERDICT Passed: Release 4 in the stage test: v2",
            "VERDICT Failed: Release 4 in the stage eu: paris failed",
            "READY Ready: Well");
  }

  @Test
  void aPlanIsHeldAlsoWhileTheResourceFails() {
    String held = "'held': {'digest': 'd', 'summary': 'Delete 9'}";

    assertThat(said("Application", held, Map.of()))
        .containsExactly("HELD AwaitingApproval: Delete 9");
    assertThat(said("Application", held + ", 'health': 'Degraded'", Map.of()))
        .containsExactly("FAILED Phase: ", "HELD AwaitingApproval: Delete 9");
  }

  @Test
  void onlyAMemberThatWasBeingHealedIsHealed() {
    String pool =
        READY + ", 'members': [{'name': 'a', 'state': '%s'}, {'name': 'b', 'state': 'Available'}]";
    Map<String, String> healing = new HashMap<>();
    of("MachinePool", pool.formatted("Healing"), Map.of())
        .forEach((aspect, milestone) -> healing.put(aspect, milestone.identity()));

    assertThat(said("MachinePool", pool.formatted("Healing"), Map.of()))
        .containsExactly("HEAL MemberHealing: Member a is being healed", "READY Ready: Well");
    assertThat(said("MachinePool", pool.formatted("Available"), healing))
        .containsExactly("HEAL MemberHealed: Member a is available again", "READY Ready: Well");
    assertThat(said("MachinePool", pool.formatted("Leaving"), healing))
        .contains("HEAL MemberRemoved: Member a leaves the pool unhealed");
  }

  private static List<String> said(String kind, String fields, Map<String, String> known) {
    return of(kind, fields, known).values().stream()
        .map(milestone -> milestone.type() + " " + milestone.reason() + ": " + milestone.message())
        .toList();
  }

  private static Map<String, Milestone> of(String kind, String fields, Map<String, String> known) {
    String json =
        ("{'observedGeneration': 1, 'phase': 'Phase', " + fields + "}").replace('\'', '"');
    return Milestones.of(
        new StatusUpdate(kind, "shop", "web", "u1", Json.read(json, Status.class)), known);
  }
}
