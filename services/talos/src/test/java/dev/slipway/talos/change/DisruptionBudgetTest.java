package dev.slipway.talos.change;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.kinds.cluster.ClusterStatus.Turn;
import dev.slipway.model.kinds.cluster.MachineStatus.Pending;
import dev.slipway.model.kinds.cluster.MachineStatus.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * A name that starts with "cp" is a control plane's, and "web/1" is of a member of the pool web.
 */
class DisruptionBudgetTest {
  @Test
  void givesOneTurnAndToAControlPlaneFirst() {
    assertThat(turns(asks("a", Step.TALOS), asks("cp-1", Step.TALOS), asks("cp-2", Step.TALOS)))
        .containsExactly("cp-1");
  }

  @Test
  void membersOfAPoolActTogetherAsFarAsItAllows() {
    for (Step step : Step.values()) {
      assertThat(turns(members("web", 9, step))).containsExactly("web/1", "web/2", "web/3");
    }
  }

  @Test
  void aMemberThatIsDownCountsAgainstItsPoolAndAnyOtherNodeThatIsDownStopsIt() {
    DisruptionBudget.Node[] db = members("db", 2, Step.RESTART);

    assertThat(turns(db[0], db[1], down(node("db/3", null)))).containsExactly("db/1");
    assertThat(turns(db[0], db[1], down(node("web/1", null)))).containsExactly("db/1", "db/2");
    assertThat(turns(db[0], db[1], down(node("cp-1", null)))).isEmpty();
  }

  @Test
  void everyHistoryKeepsTheLimitsAndEnds() {
    for (int seed = 0; seed < 500; seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      List<DisruptionBudget.Node> machines = new ArrayList<>();
      for (String name :
          "cp-1 cp-2 a b web/1 web/2 web/3 web/4 web/5 db/1 db/2 db/3".split(" ", -1)) {
        machines.add(
            asks(name, List.of(Step.REMOVAL, Step.TALOS, Step.RESTART).get(random.nextInt(3))));
      }
      List<Turn> granted = List.of();
      while (!machines.isEmpty()) {
        granted = decide(granted, machines).turns();
        List<String> acting = granted.stream().map(Turn::machine).toList();

        assertThat(acting)
            .as("seed %s", seed)
            .hasSizeBetween(1, acting.toString().contains("cp") ? 1 : 4);
        Map.of("web/.", 3, "db/.", 2, "[ab]", 1)
            .forEach(
                (group, limit) ->
                    assertThat(acting)
                        .filteredOn(name -> name.matches(group))
                        .hasSizeLessThanOrEqualTo(limit));
        machines.replaceAll(node -> acting.contains(node.name()) ? down(node) : node);
        machines.removeIf(node -> node.down() && random.nextBoolean());
      }
    }
  }

  @Test
  void aTurnLastsUntilItsTicketIsDroppedAlsoIfTheNodeStaysAway() {
    List<Turn> granted = List.of(new Turn("b", "b"));

    assertThat(
            decide(granted, List.of(asks("a", Step.REMOVAL), down(asks("b", Step.TALOS)))).turns())
        .isEqualTo(granted);
    assertThat(
            decide(
                    granted,
                    List.of(
                        asks("a", Step.TALOS),
                        node("b", new Pending(Step.CONFIG, false, "next", false))))
                .turns())
        .containsExactly(new Turn("a", "a"));
  }

  @Test
  void noKubeletGoesWhileAControlPlaneIsBehindEvenIfThatOneCannotAsk() {
    DisruptionBudget.Node stuck = node("cp-1", new Pending(Step.CONTROL_PLANE, false, null, false));

    assertThat(decide(List.of(), List.of(stuck, asks("cp-2", Step.KUBELET))))
        .isEqualTo(new DisruptionBudget.Decision(List.of(), "Machine cp-1 goes first"));
  }

  @Test
  void waitsUntilEveryMachineHasSeenTheSpec() {
    assertThat(
            turns(
                new DisruptionBudget.Node("cp-1", true, "", false, false, null),
                asks("a", Step.KUBELET)))
        .isEmpty();
  }

  @Test
  void aMemberThatHasNotSeenItsOrdersGetsNoTurnAndHoldsUpNoOther() {
    Pending old = new Pending(Step.RESTART, true, "old", false);

    assertThat(
            turns(
                new DisruptionBudget.Node("web/1", false, "web", false, false, old),
                asks("web/2", Step.RESTART)))
        .containsExactly("web/2");
  }

  @Test
  void aFallBackStopsChangesButNotRemovals() {
    DisruptionBudget.Node fellBack = node("cp-1", new Pending(Step.TALOS, false, null, true));

    assertThat(turns(fellBack, asks("cp-2", Step.TALOS))).isEmpty();
    assertThat(turns(fellBack, asks("cp-2", Step.TALOS), asks("a", Step.REMOVAL)))
        .containsExactly("a");
  }

  @Test
  void takesNoNodeDownWhileAnotherIsDown() {
    DisruptionBudget.Node broken = down(node("b", null));

    assertThat(turns(asks("a", Step.TALOS), broken)).isEmpty();
    assertThat(turns(node("a", new Pending(Step.CONFIG, false, "a", false)), broken))
        .containsExactly("a");
    assertThat(turns(asks("a", Step.CONFIG), down(asks("b", Step.CONFIG)))).containsExactly("b");
  }

  @Test
  void runningNodesLeaveOneAtATime() {
    assertThat(turns(asks("a", Step.REMOVAL), asks("b", Step.REMOVAL))).containsExactly("a");
  }

  @Test
  void aDeadNodeLeavesOutOfTurnButNoTwoControlPlanesActAtOnce() {
    Function<String, DisruptionBudget.Node> dead =
        name -> node(name, new Pending(Step.REMOVAL, false, name, false));

    assertThat(
            decide(
                    List.of(new Turn("a", "a")),
                    List.of(
                        asks("a", Step.TALOS),
                        dead.apply("b"),
                        dead.apply("cp-1"),
                        dead.apply("cp-2")))
                .turns())
        .extracting(Turn::machine)
        .containsExactly("a", "b", "cp-1");
  }

  private static List<String> turns(DisruptionBudget.Node... machines) {
    return decide(List.of(), List.of(machines)).turns().stream().map(Turn::machine).toList();
  }

  private static DisruptionBudget.Node asks(String name, Step step) {
    return node(name, new Pending(step, true, name, false));
  }

  private static DisruptionBudget.Node node(String name, Pending pending) {
    return new DisruptionBudget.Node(
        name,
        name.startsWith("cp"),
        name.contains("/") ? name.substring(0, name.indexOf('/')) : "",
        true,
        false,
        pending);
  }

  private static DisruptionBudget.Node down(DisruptionBudget.Node node) {
    return new DisruptionBudget.Node(
        node.name(), node.controlPlane(), node.pool(), true, true, node.pending());
  }

  private static DisruptionBudget.Decision decide(
      List<Turn> granted, List<DisruptionBudget.Node> machines) {
    return DisruptionBudget.decide(
        granted, machines, new DisruptionBudget.Limits(Map.of("web", 3, "db", 2), 4));
  }

  private static DisruptionBudget.Node[] members(String pool, int size, Step step) {
    return IntStream.rangeClosed(1, size)
        .mapToObj(number -> asks(pool + "/" + number, step))
        .toArray(DisruptionBudget.Node[]::new);
  }
}
