package dev.slipway.simulator.apid;

import static dev.slipway.simulator.rack.GrpcErrors.refusal;

import com.google.protobuf.Message;
import dev.slipway.simulator.config.ParsedConfig;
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
import java.util.function.Function;

/**
 * Passes a call to the nodes that it names, as a control plane does. Nothing is dialled: the other
 * node is looked up in the rack.
 */
record NodeRouter(Rack rack, String own) {

  /**
   * Returns one answer for each target node of the current call.
   *
   * @param answer asks the host of that name
   * @param empty the answer of a node that failed, to which its error is added
   */
  <M extends Message> List<M> ask(Function<String, M> answer, M empty) {
    RoleInterceptor.Targets targets = RoleInterceptor.TARGETS.get();
    RackView view = rack.view();
    if (!targets.merged() || !forwards(view)) {
      return List.of(answer.apply(onlyTarget()));
    }
    List<M> answers = new ArrayList<>();
    for (String node : targets.nodes()) {
      Origin.Builder origin = Origin.newBuilder().setNode(node);
      try {
        answers.add(from(origin, answer.apply(find(view, node))));
      } catch (StatusRuntimeException e) {
        origin.setError(String.valueOf(e.getMessage()));
        origin
            .getFailureBuilder()
            .setCode(e.getStatus().getCode().value())
            .setMessage(Objects.toString(e.getStatus().getDescription(), ""));
        answers.add(from(origin, empty));
      }
    }
    return answers;
  }

  /** Returns the host of a call that can go to one node only. */
  String onlyTarget() {
    List<String> nodes = RoleInterceptor.TARGETS.get().nodes();
    RackView view = rack.view();
    if (nodes.isEmpty()) {
      return own;
    }
    if (!forwards(view)) {
      if (nodes.size() > 1 || !isCalled(view.host(own), nodes.get(0))) {
        throw refusal(Status.PERMISSION_DENIED, "no request forwarding");
      }
      return own;
    }
    if (nodes.size() > 1) {
      throw refusal(Status.INVALID_ARGUMENT, "this call goes to one node only");
    }
    return find(view, nodes.get(0));
  }

  private boolean forwards(RackView view) {
    return configOf(view.host(own)).filter(ParsedConfig::controlPlane).isPresent();
  }

  /** Sets the field {@code origin}, in which each kind of answer says who gave it. */
  @SuppressWarnings("unchecked") // A message's builder builds a message of the same type.
  private static <M extends Message> M from(Origin.Builder origin, M answer) {
    var field = answer.getDescriptorForType().findFieldByName("origin");
    return (M) answer.toBuilder().setField(field, origin.build()).build();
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
            () -> refusal(Status.UNAVAILABLE, "no node of this cluster answers at " + node));
  }

  private static boolean isCalled(RackView.Host host, String node) {
    String name = node.replaceFirst(":" + TalosClient.PORT + "$", "");
    return host.talos()
        .flatMap(RackView.Talos::certificate)
        .filter(certificate -> certificate.names().contains(name))
        .isPresent();
  }

  private static Optional<ParsedConfig> configOf(RackView.Host host) {
    return host.talos().flatMap(RackView.Talos::config);
  }
}
