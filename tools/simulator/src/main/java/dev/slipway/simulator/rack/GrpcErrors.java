package dev.slipway.simulator.rack;

import io.grpc.Status;
import io.grpc.StatusRuntimeException;

/** The errors with which a node answers a call. */
public final class GrpcErrors {
  private GrpcErrors() {}

  public static StatusRuntimeException refusal(Status status, String why) {
    return status.withDescription(why).asRuntimeException();
  }
}
