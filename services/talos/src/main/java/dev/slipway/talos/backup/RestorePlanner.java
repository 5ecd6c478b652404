package dev.slipway.talos.backup;

import dev.slipway.model.HeldPlan;
import dev.slipway.talos.backup.BackupTarget.Etcd;
import dev.slipway.talos.backup.BackupTarget.Node;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides the next step of a restore. A restore bootstraps a new etcd, so it waits until no control
 * plane has the old one's data. It erases or skips a node only by an approved plan.
 */
final class RestorePlanner {
  /**
   * A restore that was asked for, and how far it is.
   *
   * @param toErase approved, and not yet asked to
   * @param erased asked to erase their data, and so perhaps rebooting
   * @param passedOver silent, and approved to be left out
   * @param founder the one Machine that has been, or is about to be, asked to bootstrap
   * @param founded it has answered; asking again would interrupt its recovery
   */
  @RecordBuilder
  record Request(
      String id,
      String snapshot,
      List<String> toErase,
      List<String> erased,
      List<String> passedOver,
      @Nullable String founder,
      boolean founded)
      implements RestorePlannerRequestBuilder.With {
    static Request of(String id, String snapshot) {
      return new Request(id, snapshot, List.of(), List.of(), List.of(), null, false);
    }

    Request afterErasing(String machine) {
      return withToErase(toErase.stream().filter(other -> !other.equals(machine)).toList())
          .withErased(plus(erased, List.of(machine)));
    }

    Request bootstrappedOn(String machine) {
      return withFounder(machine).withFounded(false);
    }
  }

  sealed interface Step {}

  /** etcd works, by this restore or without it. */
  record End() implements Step {}

  /** Once the plan is approved, the request becomes {@code approved}. */
  record AwaitApproval(HeldPlan plan, Request approved) implements Step {}

  record Erase(Node node) implements Step {}

  record Bootstrap(Node node) implements Step {}

  record Wait(String message) implements Step {}

  private RestorePlanner() {}

  static Step decide(Request request, List<Node> nodes) {
    if (nodes.stream().anyMatch(node -> node.etcd() == Etcd.HEALTHY)) {
      return new End();
    }
    if (request.founder() != null) {
      return nodes.stream()
          .filter(
              node ->
                  !request.founded()
                      && node.machine().equals(request.founder())
                      && node.etcd() == Etcd.EMPTY)
          .<Step>map(Bootstrap::new)
          .findFirst()
          .orElse(new Wait("Waiting for etcd to start on Machine " + request.founder()));
    }
    if (nodes.stream().allMatch(node -> node.etcd() == Etcd.SILENT)) {
      return new Wait("Waiting for a control plane to answer");
    }
    List<String> approved = plus(request.toErase(), request.erased());
    List<String> broken = named(nodes, Etcd.BROKEN, approved);
    List<String> silent = named(nodes, Etcd.SILENT, plus(approved, request.passedOver()));
    if (!broken.isEmpty() || !silent.isEmpty()) {
      return awaitApproval(request, broken, silent);
    }
    for (Node node : nodes) {
      if (node.etcd() == Etcd.BROKEN && request.toErase().contains(node.machine())) {
        return new Erase(node);
      }
    }
    for (Node node : nodes) {
      if (node.etcd() != Etcd.EMPTY && approved.contains(node.machine())) {
        return new Wait(
            "Waiting for Machine " + node.machine() + " to come back without etcd data");
      }
    }
    return new Bootstrap(
        nodes.stream().filter(node -> node.etcd() == Etcd.EMPTY).findFirst().orElseThrow());
  }

  private static AwaitApproval awaitApproval(
      Request request, List<String> broken, List<String> silent) {
    String erase =
        "Machine %s: erase its EPHEMERAL partition, with etcd's data and local volumes, and reboot";
    String skip =
        "Machine %s: does not answer and is left out; it must not come back with its old data";
    List<String> losses =
        plus(
            broken.stream().map(erase::formatted).toList(),
            List.of("Restore " + request.snapshot() + " (request " + request.id() + ")"));
    List<String> items = plus(losses, silent.stream().map(skip::formatted).toList());
    return new AwaitApproval(
        HeldPlan.of(
            "Restore etcd from " + request.snapshot() + ", losing all later changes",
            items,
            losses::contains),
        request
            .withToErase(plus(request.toErase(), broken))
            .withPassedOver(plus(request.passedOver(), silent)));
  }

  private static List<String> named(List<Node> nodes, Etcd state, List<String> except) {
    return nodes.stream()
        .filter(node -> node.etcd() == state)
        .map(Node::machine)
        .filter(name -> !except.contains(name))
        .toList();
  }

  private static List<String> plus(List<String> first, List<String> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
