package dev.slipway.pools.probe;

import static dev.slipway.model.kinds.pool.PoolHealthCheck.LONGEST_TEXT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.model.kinds.pool.PoolHealthCheck.Http;
import io.netty.buffer.ByteBuf;
import java.util.function.Consumer;

/** Judges the answer to a GET as it arrives, in any version of HTTP. */
final class HttpResponseCheck {
  static final ProbeResult NOT_HTTP = ProbeResult.failed("its answer is not HTTP");

  private final String expected;
  private final Consumer<ProbeResult> end;
  private final StringBuilder start = new StringBuilder();
  private boolean begun;

  HttpResponseCheck(Http options, Consumer<ProbeResult> end) {
    this.expected = requireNonNullElse(options.response(), "");
    this.end = end;
  }

  void status(int code) {
    // An interim status, such as 103 Early Hints, comes ahead of the real one.
    if (code / 100 == 1) {
      return;
    }
    begun = true;
    if (code != 200) {
      end.accept(ProbeResult.failed("it answers with status " + code));
    } else if (expected.isEmpty()) {
      end.accept(ProbeResult.PASSED);
    }
  }

  void body(ByteBuf part, boolean last) {
    if (!begun) {
      return;
    }
    int length = Math.min(part.readableBytes(), LONGEST_TEXT - start.length());
    start.append(part.toString(part.readerIndex(), length, ISO_8859_1));
    if (start.indexOf(expected) >= 0) {
      end.accept(ProbeResult.PASSED);
    } else if (last || start.length() == LONGEST_TEXT) {
      end.accept(
          ProbeResult.failed(
              "the expected response is not in the first " + LONGEST_TEXT + " bytes"));
    }
  }
}
