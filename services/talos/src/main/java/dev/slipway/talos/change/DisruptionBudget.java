package dev.slipway.talos.change;

import static java.util.Objects.requireNonNull;

import dev.slipway.model.kinds.cluster.ClusterStatus.Turn;
import dev.slipway.model.kinds.cluster.MachineStatus.Pending;
import dev.slipway.model.kinds.cluster.MachineStatus.Step;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A cluster's disruption budget: which running nodes may be changed, upgraded or removed now. A
 * control plane acts alone. Workers act together, as far as their pools and the Cluster allow.
 *
 * <p>A Machine asks with a new ticket in its status, the Cluster grants that ticket in its own, and
 * the turn lasts until the Machine's status drops the ticket. Both statuses are committed before
 * anyone reads them, so neither a crash nor a late record can give a turn twice.
 */
public final class DisruptionBudget {
  /**
   * A Machine, as the budget sees it.
   *
   * @param pool empty for a Machine outside pools
   * @param current its status is of its own newest generation and of the Cluster's
   * @param down it has been part of the cluster, is to stay, and does not work now
   */
  public record Node(
      String name,
      boolean controlPlane,
      String pool,
      boolean current,
      boolean down,
      @Nullable Pending pending) {
    private Pending asked() {
      return requireNonNull(pending);
    }

    private boolean holds(Turn turn) {
      return name.equals(turn.machine()) && turn.ticket().equals(asked().ticket());
    }

    /** Removing a dead node disrupts nothing more. */
    private boolean removesDeadNode() {
      return asked().step() == Step.REMOVAL && !asked().takesDown();
    }
  }

  /**
   * How many workers may be changed or down at once. It is one for those outside pools.
   *
   * @param pools by name
   */
  public record Limits(Map<String, Integer> pools, int workers) {
    private int of(String pool) {
      return Math.max(1, pools.getOrDefault(pool, 1));
    }
  }

  /** Who may act, and why the others may not. */
  public record Decision(List<Turn> turns, @Nullable String othersWait) {}

  private static final Comparator<Node> STAGE =
      Comparator.comparing((Node node) -> node.asked().step())
          .thenComparing(node -> !node.controlPlane());

  private DisruptionBudget() {}

  public static Decision decide(List<Turn> granted, List<Node> machines, Limits limits) {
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
      if (dead.removesDeadNode()
          && (!dead.controlPlane() || acting.stream().noneMatch(Node::controlPlane))) {
        acting.add(dead);
      }
    }
    for (Node node : leaving) {
      if (!acting.contains(node) && hasRoom(node, acting, limits)) {
        acting.add(node);
      }
    }
    // A removal that waits is not overtaken.
    Optional<String> obstacle =
        acting.containsAll(leaving) ? admitChanges(acting, machines, limits) : Optional.empty();
    return new Decision(
        acting.stream()
            .map(node -> new Turn(node.name(), requireNonNull(node.asked().ticket())))
            .toList(),
        acting.isEmpty()
                || (obstacle.isPresent()
                    && pending.stream().anyMatch(node -> node.asked().halted()))
            ? obstacle.orElse(null)
            : "it is the turn of Machine " + acting.get(0).name());
  }

  /** Adds to {@code acting} the Machines that may start a change, and says why the rest may not. */
  private static Optional<String> admitChanges(
      List<Node> acting, List<Node> machines, Limits limits) {
    List<Node> pending =
        machines.stream()
            .filter(node -> node.pending() != null && node.asked().step() != Step.REMOVAL)
            .toList();
    if (pending.isEmpty()) {
      return Optional.empty();
    }
    Optional<Node> halted = pending.stream().filter(node -> node.asked().halted()).findFirst();
    if (halted.isPresent()) {
      return Optional.of("changes have stopped at Machine " + halted.get().name());
    }
    // A Machine that has not seen the newest spec may have an earlier step to take. Pool members
    // are exempt: their specs change all the time, and their pool orders their steps.
    Optional<Node> behind =
        machines.stream().filter(node -> !node.current() && node.pool().isEmpty()).findFirst();
    if (behind.isPresent()) {
      return Optional.of("Machine " + behind.get().name() + " has not looked at the newest spec");
    }
    Node first = Collections.min(pending, STAGE);
    List<Node> asking =
        pending.stream()
            .filter(
                node ->
                    STAGE.compare(node, first) == 0
                        && node.current()
                        && node.asked().ticket() != null
                        && !acting.contains(node))
            .sorted(Comparator.comparing(node -> !node.down()))
            .toList();
    List<Node> down =
        new ArrayList<>(
            machines.stream().filter(node -> node.down() && !acting.contains(node)).toList());
    for (Node node : asking) {
      if (hasRoom(node, acting, limits)
          && (node.down()
              || (node.asked().takesDown()
                  ? canBeSpared(node, acting, down, limits)
                  : poolCanRisk(node, acting, down, limits)))) {
        acting.add(node);
        down.remove(node);
      }
    }
    return Optional.of(
        asking.isEmpty() || down.isEmpty()
            ? "Machine " + first.name() + " goes first"
            : "Machine " + down.get(0).name() + " is down already");
  }

  /**
   * A pool's members that are down count against its limit. Any other node that is down stops all
   * reboots.
   */
  private static boolean canBeSpared(Node node, List<Node> acting, List<Node> down, Limits limits) {
    List<Node> away = Stream.concat(acting.stream(), down.stream()).toList();
    return down.isEmpty()
        || (!node.pool().isEmpty()
            && down.stream().noneMatch(other -> other.pool().isEmpty())
            && hasRoom(node, away, limits));
  }

  /** A change with no reboot can break a node too, so the limit of the node's own pool applies. */
  private static boolean poolCanRisk(Node node, List<Node> acting, List<Node> down, Limits limits) {
    return node.pool().isEmpty()
        || Stream.concat(acting.stream(), down.stream())
                .filter(other -> other.pool().equals(node.pool()))
                .count()
            < limits.of(node.pool());
  }

  private static boolean hasRoom(Node node, List<Node> away, Limits limits) {
    if (node.controlPlane() || away.stream().anyMatch(Node::controlPlane)) {
      return away.isEmpty();
    }
    return away.size() < limits.workers()
        && away.stream().filter(other -> other.pool().equals(node.pool())).count()
            < limits.of(node.pool());
  }
}
