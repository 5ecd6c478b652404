package dev.slipway.simulator.apid;

import io.grpc.stub.StreamObserver;

/** A reply that can be lost on its way, which leaves the caller to its deadline. */
final class LossyReply<R> implements StreamObserver<R> {
  private final StreamObserver<R> caller;
  private boolean lost;

  LossyReply(StreamObserver<R> caller) {
    this.caller = caller;
  }

  void lose() {
    lost = true;
  }

  @Override
  public void onNext(R message) {
    if (!lost) {
      caller.onNext(message);
    }
  }

  @Override
  public void onError(Throwable failure) {
    if (!lost) {
      caller.onError(failure);
    }
  }

  @Override
  public void onCompleted() {
    if (!lost) {
      caller.onCompleted();
    }
  }
}
