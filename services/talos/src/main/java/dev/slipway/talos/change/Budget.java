package dev.slipway.talos.change;

import static java.util.Objects.requireNonNull;

import dev.slipway.model.kinds.ClusterStatus.Turn;
import dev.slipway.model.kinds.MachineStatus.Pending;
import dev.slipway.model.kinds.MachineStatus.Step;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A cluster's disruption budget: one running node at a time is changed, upgraded or removed.
 *
 * <p>A Machine asks with a new ticket in its status, the Cluster grants that ticket in its own, and
 * the turn lasts until the Machine's status drops the ticket. Both statuses are committed before
 * anyone reads them, so neither a crash nor a late record can give a turn twice.
 */
public final class Budget {
  /**
   * A Machine, as the budget sees it.
   *
   * @param current its status is of its own newest generation and of the Cluster's
   * @param down it has been part of the cluster, is to stay, and does not work now
   */
  public record Node(
      String name, boolean controlPlane, boolean current, boolean down, @Nullable Pending pending) {
    private Pending asked() {
      return requireNonNull(pending);
    }

    private boolean holds(Turn turn) {
      return name.equals(turn.machine()) && turn.ticket().equals(asked().ticket());
    }

    /** Removing a node that is dead takes nothing more away. */
    private boolean isRemains() {
      return asked().step() == Step.REMOVAL && !asked().takesDown();
    }
  }

  /** Who may act, and why the others may not. */
  public record Decision(List<Turn> turns, @Nullable String othersWait) {}

  private static final Comparator<Node> STAGE =
      Comparator.comparing((Node node) -> node.asked().step())
          .thenComparing(node -> !node.controlPlane());

  private Budget() {}

  public static Decision decide(List<Turn> granted, List<Node> machines) {
    List<Node> pending = machines.stream().filter(node -> node.pending() != null).toList();
    List<Node> acting =
        new ArrayList<>(
            pending.stream().filter(node -> granted.stream().anyMatch(node::holds)).toList());
    List<Node> leaving =
        pending.stream()
            .filter(
                node ->
                    node.asked().step() == Step.REMOVAL
                        && node.asked().ticket() != null
                        && !acting.contains(node))
            .toList();
    for (Node dead : leaving) {
      if (dead.isRemains()
          && (!dead.controlPlane() || acting.stream().noneMatch(Node::controlPlane))) {
        acting.add(dead);
      }
    }
    if (acting.isEmpty() && !leaving.isEmpty()) {
      acting.add(leaving.get(0));
    }
    return acting.isEmpty()
        ? nextChange(
            machines, pending.stream().filter(node -> node.asked().step() != Step.REMOVAL).toList())
        : grant(acting);
  }

  private static Decision nextChange(List<Node> machines, List<Node> pending) {
    if (pending.isEmpty()) {
      return new Decision(List.of(), null);
    }
    Optional<Node> halted = pending.stream().filter(node -> node.asked().halted()).findFirst();
    if (halted.isPresent()) {
      return none("changes have stopped at Machine " + halted.get().name());
    }
    // One that has not looked yet may have an earlier step to take.
    Optional<Node> behind = machines.stream().filter(node -> !node.current()).findFirst();
    if (behind.isPresent()) {
      return none("Machine " + behind.get().name() + " has not looked at the newest spec");
    }
    Node first = Collections.min(pending, STAGE);
    List<Node> asking =
        pending.stream()
            .filter(node -> STAGE.compare(node, first) == 0 && node.asked().ticket() != null)
            .sorted(Comparator.comparing(node -> !node.down()))
            .toList();
    Optional<Node> down = machines.stream().filter(Node::down).findFirst();
    return asking.stream()
        .filter(node -> down.isEmpty() || node.down() || !node.asked().takesDown())
        .findFirst()
        .map(node -> grant(List.of(node)))
        .orElseGet(
            () ->
                none(
                    asking.isEmpty()
                        ? "Machine " + first.name() + " goes first"
                        : "Machine " + down.orElseThrow().name() + " is down already"));
  }

  private static Decision grant(List<Node> acting) {
    return new Decision(
        acting.stream()
            .map(node -> new Turn(node.name(), requireNonNull(node.asked().ticket())))
            .toList(),
        "it is the turn of Machine " + acting.get(0).name());
  }

  private static Decision none(String why) {
    return new Decision(List.of(), why);
  }
}
