package dev.slipway.talos.api;

import dev.slipway.talos.api.wire.Containerd;
import dev.slipway.talos.api.wire.ImagePullCall;
import dev.slipway.talos.api.wire.ImagePullProgress;
import dev.slipway.talos.api.wire.ImageServiceGrpc;
import dev.slipway.talos.api.wire.InstallCall;
import dev.slipway.talos.api.wire.InstallReply;
import dev.slipway.talos.api.wire.LifecycleServiceGrpc;
import dev.slipway.talos.api.wire.PullCall;
import io.grpc.Channel;
import io.grpc.StatusRuntimeException;
import java.util.Iterator;
import java.util.concurrent.TimeUnit;

/** The calls by which a node upgrades from Talos 1.13 on. */
record StreamingUpgrade(String address, Channel channel) {
  /** The store that talosctl uses. It is on disk, so a second pull is quick. */
  private static final Containerd STORE =
      Containerd.newBuilder()
          .setDriver(Containerd.Driver.CRI)
          .setNamespace(PullCall.Namespace.NS_SYSTEM)
          .build();

  /** Returns the name under which the node has stored the image. */
  String pull(String reference) {
    String name = "";
    try {
      Iterator<ImagePullProgress> progress =
          ImageServiceGrpc.newBlockingStub(channel)
              .withDeadlineAfter(TalosClient.PULL_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
              .pull(
                  ImagePullCall.newBuilder().setContainerd(STORE).setReference(reference).build());
      while (progress.hasNext()) {
        name = progress.next().getName();
      }
    } catch (StatusRuntimeException e) {
      throw TalosException.of("Pull", address, e.getStatus(), false);
    }
    if (name.isEmpty()) {
      throw new TalosException("Pull", address, TalosFailure.FAILED, "the reply names no image");
    }
    return name;
  }

  /** Writes the new Talos beside the running one. The next boot starts it. */
  void install(String installer) {
    InstallCall call =
        InstallCall.newBuilder()
            .setContainerd(STORE)
            .setSource(InstallCall.Source.newBuilder().setImageName(pull(installer)))
            .build();
    // The installer reads the config and its output may quote that, so only the code is kept.
    Integer exitCode = null;
    try {
      Iterator<InstallReply> replies =
          LifecycleServiceGrpc.newBlockingStub(channel)
              .withDeadlineAfter(TalosClient.PULL_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
              .upgrade(call);
      while (replies.hasNext()) {
        InstallReply.Progress progress = replies.next().getProgress();
        if (progress.hasExitCode()) {
          exitCode = progress.getExitCode();
        }
      }
    } catch (StatusRuntimeException e) {
      throw TalosException.of("Upgrade", address, e.getStatus(), false);
    }
    if (exitCode == null || exitCode != 0) {
      throw new TalosException(
          "Upgrade",
          address,
          TalosFailure.FAILED,
          "the installer ended with %s; its output is in talosctl logs machined"
              .formatted(exitCode == null ? "no exit code" : "code " + exitCode));
    }
  }
}
