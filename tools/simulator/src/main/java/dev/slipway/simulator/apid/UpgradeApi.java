package dev.slipway.simulator.apid;

import dev.slipway.simulator.rack.Machined;
import dev.slipway.talos.api.wire.ImagePullCall;
import dev.slipway.talos.api.wire.ImagePullProgress;
import dev.slipway.talos.api.wire.ImageServiceGrpc;
import dev.slipway.talos.api.wire.InstallCall;
import dev.slipway.talos.api.wire.InstallReply;
import dev.slipway.talos.api.wire.LifecycleServiceGrpc;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.StreamObserver;
import java.util.List;
import java.util.function.Function;

/** Implements the two services by which a node upgrades from Talos 1.13 on. */
record UpgradeApi(Machined machined, NodeRouter router)
    implements ImageServiceGrpc.AsyncService, LifecycleServiceGrpc.AsyncService {
  @Override
  public void pull(ImagePullCall call, StreamObserver<ImagePullProgress> reply) {
    stream(
        reply,
        host ->
            List.of(
                ImagePullProgress.getDefaultInstance(),
                ImagePullProgress.newBuilder().setName(machined.pullImage(host, call)).build()));
  }

  @Override
  public void upgrade(InstallCall call, StreamObserver<InstallReply> reply) {
    stream(
        reply,
        host ->
            List.of(
                news(InstallReply.Progress.newBuilder().setOutput("running the installer")),
                news(
                    InstallReply.Progress.newBuilder().setExitCode(machined.install(host, call)))));
  }

  private static InstallReply news(InstallReply.Progress.Builder progress) {
    return InstallReply.newBuilder().setProgress(progress).build();
  }

  private <R> void stream(StreamObserver<R> reply, Function<String, List<R>> answer) {
    try {
      answer.apply(router.onlyTarget()).forEach(reply::onNext);
      reply.onCompleted();
    } catch (StatusRuntimeException e) {
      reply.onError(e);
    }
  }
}
