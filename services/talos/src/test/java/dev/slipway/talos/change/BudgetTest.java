package dev.slipway.talos.change;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.kinds.ClusterStatus.Turn;
import dev.slipway.model.kinds.MachineStatus.Pending;
import dev.slipway.model.kinds.MachineStatus.Step;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** A name that starts with "cp" is a control plane's. */
class BudgetTest {
  @Test
  void givesOneTurnAndToAControlPlaneFirst() {
    assertThat(turns(asks("a", Step.TALOS), asks("cp-1", Step.TALOS), asks("cp-2", Step.TALOS)))
        .containsExactly("cp-1");
  }

  @Test
  void aTurnLastsUntilItsTicketIsDroppedAlsoIfTheNodeStaysAway() {
    List<Turn> granted = List.of(new Turn("b", "b"));

    assertThat(
            Budget.decide(granted, List.of(asks("a", Step.REMOVAL), down(asks("b", Step.TALOS))))
                .turns())
        .isEqualTo(granted);
    assertThat(
            Budget.decide(
                    granted,
                    List.of(
                        asks("a", Step.TALOS),
                        node("b", new Pending(Step.CONFIG, false, "next", false))))
                .turns())
        .containsExactly(new Turn("a", "a"));
  }

  @Test
  void noKubeletGoesWhileAControlPlaneIsBehindEvenIfThatOneCannotAsk() {
    Budget.Node stuck = node("cp-1", new Pending(Step.CONTROL_PLANE, false, null, false));

    assertThat(Budget.decide(List.of(), List.of(stuck, asks("cp-2", Step.KUBELET))))
        .isEqualTo(new Budget.Decision(List.of(), "Machine cp-1 goes first"));
  }

  @Test
  void waitsUntilEveryMachineHasSeenTheSpec() {
    assertThat(turns(new Budget.Node("cp-1", true, false, false, null), asks("a", Step.KUBELET)))
        .isEmpty();
  }

  @Test
  void aFallBackStopsChangesButNotRemovals() {
    Budget.Node fellBack = node("cp-1", new Pending(Step.TALOS, false, null, true));

    assertThat(turns(fellBack, asks("cp-2", Step.TALOS))).isEmpty();
    assertThat(turns(fellBack, asks("cp-2", Step.TALOS), asks("a", Step.REMOVAL)))
        .containsExactly("a");
  }

  @Test
  void takesNoNodeDownWhileAnotherIsDown() {
    Budget.Node broken = down(node("b", null));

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
    Function<String, Budget.Node> dead =
        name -> node(name, new Pending(Step.REMOVAL, false, name, false));

    assertThat(
            Budget.decide(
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

  private static List<String> turns(Budget.Node... machines) {
    return Budget.decide(List.of(), List.of(machines)).turns().stream().map(Turn::machine).toList();
  }

  private static Budget.Node asks(String name, Step step) {
    return node(name, new Pending(step, true, name, false));
  }

  private static Budget.Node node(String name, Pending pending) {
    return new Budget.Node(name, name.startsWith("cp"), true, false, pending);
  }

  private static Budget.Node down(Budget.Node node) {
    return new Budget.Node(node.name(), node.controlPlane(), true, true, node.pending());
  }
}
