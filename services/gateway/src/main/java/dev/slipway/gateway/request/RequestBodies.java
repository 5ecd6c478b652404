package dev.slipway.gateway.request;

import dev.slipway.model.InputLimits;
import dev.slipway.model.admission.Problem;
import java.io.IOException;
import java.io.InputStream;

/** Reads the body of an HTTP request. */
public final class RequestBodies {
  private RequestBodies() {}

  /** Refuses a body over the limit with 413, without reading the rest of it. */
  public static byte[] read(InputStream body, InputLimits limits) {
    try {
      byte[] bytes = body.readNBytes(limits.requestBytes());
      if (body.read() >= 0) {
        String limit = InputLimits.size(limits.requestBytes());
        throw new Refusal(
            Problem.of(
                413, "Content Too Large", "the request is larger than the limit of " + limit));
      }
      return bytes;
    } catch (IOException e) {
      throw Refusal.badRequest("the body broke off");
    }
  }
}
