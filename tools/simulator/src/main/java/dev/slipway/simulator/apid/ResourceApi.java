package dev.slipway.simulator.apid;

import static dev.slipway.simulator.rack.GrpcErrors.refusal;

import com.google.protobuf.ByteString;
import dev.slipway.simulator.config.ParsedConfig;
import dev.slipway.simulator.rack.Rack;
import dev.slipway.simulator.rack.RackView;
import dev.slipway.talos.api.TalosClient;
import dev.slipway.talos.api.wire.ResourceCall;
import dev.slipway.talos.api.wire.ResourceReply;
import dev.slipway.talos.api.wire.StateGrpc;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;

/** Implements as much of Talos' resource API as it takes to read the node's own active config. */
final class ResourceApi extends StateGrpc.StateImplBase {
  private final Rack rack;
  private final String host;

  ResourceApi(Rack rack, String host) {
    this.rack = rack;
    this.host = host;
  }

  @Override
  public void get(ResourceCall call, StreamObserver<ResourceReply> reply) {
    ParsedConfig config =
        rack.view().host(host).talos().flatMap(RackView.Talos::config).orElse(null);
    if (!RoleInterceptor.TARGETS.get().nodes().isEmpty()) {
      reply.onError(refusal(Status.UNIMPLEMENTED, "a simulated node forwards no resource calls"));
    } else if (config == null) {
      reply.onError(refusal(Status.UNAVAILABLE, "the node is down"));
    } else if (!call.equals(TalosClient.ACTIVE_CONFIG)) {
      reply.onError(refusal(Status.NOT_FOUND, "a simulated node has no such resource"));
    } else {
      ResourceReply.Builder found = ResourceReply.newBuilder();
      found
          .getResourceBuilder()
          .getSpecBuilder()
          .getConfigBuilder()
          .setYaml(ByteString.copyFromUtf8(config.text()));
      reply.onNext(found.build());
      reply.onCompleted();
    }
  }
}
