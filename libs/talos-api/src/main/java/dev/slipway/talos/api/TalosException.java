package dev.slipway.talos.api;

import io.grpc.Status;
import java.security.cert.CertificateException;
import java.util.Objects;
import javax.net.ssl.SSLException;

/**
 * A failed call to a node. It is safe to log and to show: it holds no config text, and has no cause
 * that could.
 */
public final class TalosException extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final int MAX_DETAIL = 200;

  private final TalosFailure failure;

  TalosException(String call, String node, TalosFailure failure, String detail) {
    super(
        call
            + " on "
            + node
            + ": "
            + failure.meaning()
            + (detail.isEmpty() ? "" : " (" + detail + ")"));
    this.failure = failure;
  }

  public TalosFailure failure() {
    return failure;
  }

  /** Classifies a gRPC error. The node's own words are dropped if the call carried a config. */
  static TalosException of(String call, String node, Status status, boolean carriedConfig) {
    String said = Objects.toString(status.getDescription(), "");
    String detail = carriedConfig ? "" : said.lines().findFirst().orElse("");
    return new TalosException(
        call,
        node,
        classify(status, said),
        detail.substring(0, Math.min(detail.length(), MAX_DETAIL)));
  }

  private static TalosFailure classify(Status status, String said) {
    if (causedBy(status, CertificateException.class)) {
      return TalosFailure.UNTRUSTED_NODE;
    }
    if (causedBy(status, SSLException.class)) {
      return TalosFailure.CLIENT_REJECTED;
    }
    return switch (status.getCode()) {
      case UNAVAILABLE, CANCELLED -> TalosFailure.UNREACHABLE;
      case DEADLINE_EXCEEDED -> TalosFailure.TIMED_OUT;
      case PERMISSION_DENIED, UNAUTHENTICATED -> TalosFailure.NOT_PERMITTED;
      case FAILED_PRECONDITION ->
          said.contains("already in progress") ? TalosFailure.BUSY : TalosFailure.NOT_READY;
      case ALREADY_EXISTS -> TalosFailure.ALREADY_EXISTS;
      case NOT_FOUND -> TalosFailure.NOT_FOUND;
      case INVALID_ARGUMENT ->
          said.contains("immediate mode") ? TalosFailure.NEEDS_REBOOT : TalosFailure.INVALID;
      case UNIMPLEMENTED -> TalosFailure.UNSUPPORTED;
      default -> TalosFailure.FAILED;
    };
  }

  private static boolean causedBy(Status status, Class<? extends Throwable> type) {
    for (Throwable cause = status.getCause(); cause != null; cause = cause.getCause()) {
      if (type.isInstance(cause)) {
        return true;
      }
    }
    return false;
  }
}
