package dev.slipway.simulator.apid;

import dev.slipway.simulator.config.MachineConfig;
import dev.slipway.simulator.rack.Rack;
import dev.slipway.simulator.rack.RackView;
import dev.slipway.talos.api.TalosClient;
import dev.slipway.talos.api.wire.Origin;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * Passes a call to the nodes that it names, as a control plane does. Nothing is dialled: the other
 * node is looked up in the rack.
 */
final class Router {
  private final Rack rack;
  private final String own;

  Router(Rack rack, String own) {
    this.rack = rack;
    this.own = own;
  }

  /**
   * Returns one answer for each addressee of the current call.
   *
   * @param answer asks the host of that name
   * @param stamp marks an answer with who gave it
   * @param empty the answer of a node that failed, before it is stamped
   */
  <M> List<M> ask(Function<String, M> answer, BiFunction<M, Origin, M> stamp, M empty) {
    Gate.Addressees addressees = Gate.ADDRESSEES.get();
    RackView view = rack.view();
    if (addressees.nodes().isEmpty()) {
      return List.of(answer.apply(own));
    }
    if (configOf(view.host(own)).filter(MachineConfig::controlPlane).isEmpty()) {
      if (addressees.nodes().size() > 1 || !isCalled(view.host(own), addressees.nodes().get(0))) {
        throw Status.PERMISSION_DENIED
            .withDescription("no request forwarding")
            .asRuntimeException();
      }
      return List.of(answer.apply(own));
    }
    if (!addressees.merged()) {
      return List.of(answer.apply(find(view, addressees.nodes().get(0))));
    }
    List<M> answers = new ArrayList<>();
    for (String node : addressees.nodes()) {
      Origin.Builder origin = Origin.newBuilder().setNode(node);
      try {
        answers.add(stamp.apply(answer.apply(find(view, node)), origin.build()));
      } catch (StatusRuntimeException e) {
        origin.setError(String.valueOf(e.getMessage()));
        origin
            .getFailureBuilder()
            .setCode(e.getStatus().getCode().value())
            .setMessage(Objects.toString(e.getStatus().getDescription(), ""));
        answers.add(stamp.apply(empty, origin.build()));
      }
    }
    return answers;
  }

  private String find(RackView view, String node) {
    String issuer = configOf(view.host(own)).orElseThrow().pem("/machine/ca/crt");
    return view.hosts().values().stream()
        .filter(host -> isCalled(host, node))
        .filter(
            host ->
                configOf(host)
                    .filter(config -> config.acceptedAuthorities().contains(issuer))
                    .isPresent())
        .map(host -> host.hardware().name())
        .findFirst()
        .orElseThrow(
            () ->
                Status.UNAVAILABLE
                    .withDescription("no node of this cluster answers at " + node)
                    .asRuntimeException());
  }

  private static boolean isCalled(RackView.Host host, String node) {
    String name = node.replaceFirst(":" + TalosClient.PORT + "$", "");
    return host.talos()
        .flatMap(RackView.Talos::certificate)
        .filter(certificate -> certificate.names().contains(name))
        .isPresent();
  }

  private static Optional<MachineConfig> configOf(RackView.Host host) {
    return host.talos().flatMap(RackView.Talos::config);
  }
}
