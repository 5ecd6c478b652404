package dev.slipway.talos.backup;

import dev.slipway.model.HeldPlan;
import dev.slipway.talos.backup.Subject.Etcd;
import dev.slipway.talos.backup.Subject.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The next step of a restore. It founds a new etcd, so it waits until no control plane has data of
 * the old one, and erases or passes over a node only by an approved plan.
 */
final class Restore {
  /**
   * A restore that was asked for, and how far it is.
   *
   * @param toErase approved, and not yet asked to
   * @param erased asked to erase their data, and so perhaps rebooting
   * @param passedOver silent, and approved to be left out
   * @param founder the one Machine that has been, or is about to be, asked to bootstrap
   * @param founded it has answered; asking again would interrupt its recovery
   */
  record Request(
      String id,
      String snapshot,
      List<String> toErase,
      List<String> erased,
      List<String> passedOver,
      @Nullable String founder,
      boolean founded) {
    static Request of(String id, String snapshot) {
      return new Request(id, snapshot, List.of(), List.of(), List.of(), null, false);
    }

    Request afterErasing(String machine) {
      return new Request(
          id,
          snapshot,
          toErase.stream().filter(other -> !other.equals(machine)).toList(),
          plus(erased, List.of(machine)),
          passedOver,
          null,
          false);
    }

    Request foundedBy(String machine) {
      return new Request(id, snapshot, toErase, erased, passedOver, machine, false);
    }

    Request answered() {
      return new Request(id, snapshot, toErase, erased, passedOver, founder, true);
    }
  }

  sealed interface Step {}

  /** etcd works, by this restore or without it. */
  record End() implements Step {}

  /** Once the plan is approved, the request becomes {@code approved}. */
  record Hold(HeldPlan plan, Request approved) implements Step {}

  record Erase(Node node) implements Step {}

  record Found(Node node) implements Step {}

  record Wait(String message) implements Step {}

  private Restore() {}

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
          .<Step>map(Found::new)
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
      return hold(request, broken, silent);
    }
    for (Node node : nodes) {
      if (node.etcd() == Etcd.BROKEN && request.toErase().contains(node.machine())) {
        return new Erase(node);
      }
    }
    return nodes.stream()
        .filter(node -> node.etcd() != Etcd.EMPTY && approved.contains(node.machine()))
        .<Step>map(
            node ->
                new Wait(
                    "Waiting for Machine " + node.machine() + " to come back without etcd data"))
        .findFirst()
        .orElseGet(
            () ->
                new Found(
                    nodes.stream()
                        .filter(node -> node.etcd() == Etcd.EMPTY)
                        .findFirst()
                        .orElseThrow()));
  }

  private static Hold hold(Request request, List<String> broken, List<String> silent) {
    List<String> items = new ArrayList<>();
    broken.forEach(
        name ->
            items.add(
                "Machine "
                    + name
                    + ": erase its EPHEMERAL partition, with etcd's data and local volumes, and reboot"));
    silent.forEach(
        name ->
            items.add(
                "Machine "
                    + name
                    + ": does not answer and is left out; it must not come back with its old data"));
    items.add("Restore " + request.snapshot() + " (request " + request.id() + ")");
    return new Hold(
        HeldPlan.of(
            "Restore etcd from " + request.snapshot() + ", losing all later changes", items),
        new Request(
            request.id(),
            request.snapshot(),
            plus(request.toErase(), broken),
            request.erased(),
            plus(request.passedOver(), silent),
            null,
            false));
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
