package dev.slipway.kube.api;

import dev.slipway.process.Limit;
import dev.slipway.process.LimitPassed;
import dev.slipway.process.ReadBudget;
import dev.slipway.process.ReadLimits;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Bounds each reply of one API server, and each event of its watches, in size and time. fabric8's
 * own timeout ends with the headers.
 */
public final class ReplyLimits implements Interceptor {
  /** Replies below this size, which are most, skip the shared budget and its lock. */
  private static final int UNCOUNTED_BYTES = 64 * 1024;

  private final ReadLimits limits;

  private ReplyLimits(ReadLimits limits) {
    this.limits = limits;
  }

  /** {@link KubeApi} takes its limits from the client, too. */
  public static void install(HttpClient.Builder client, ReadLimits limits) {
    client.addOrReplaceInterceptor("LIMITS", new ReplyLimits(limits)).tag(limits);
  }

  static ReadLimits of(HttpClient client) {
    ReadLimits installed =
        client instanceof RequestTags tags ? tags.getTag(ReadLimits.class) : null;
    return installed == null ? ReadLimits.of(Map.of()) : installed;
  }

  @Override
  public AsyncBody.Consumer<List<ByteBuffer>> consumer(
      AsyncBody.Consumer<List<ByteBuffer>> consumer, HttpRequest request) {
    return new Reply(consumer, isWatch(request));
  }

  @Override
  public void after(
      HttpRequest request, HttpResponse<?> response, AsyncBody.Consumer<List<ByteBuffer>> unused) {
    if (response.body() instanceof AsyncBody body
        && !(isWatch(request) && response.isSuccessful())) {
      var unusedTimer =
          body.done()
              .copy()
              .orTimeout(limits.amount(Limit.API_TIME), TimeUnit.MILLISECONDS)
              .whenComplete(
                  (done, failure) -> {
                    if (failure instanceof TimeoutException) {
                      stop(body, limits.passed(Limit.API_TIME, "its reply"));
                    }
                  });
    }
  }

  private static boolean isWatch(HttpRequest request) {
    return ("&" + request.uri().getRawQuery() + "&").contains("&watch=true&");
  }

  private static void stop(AsyncBody body, LimitPassed why) {
    if (body.done().completeExceptionally(why)) {
      body.cancel();
    }
  }

  private final class Reply implements AsyncBody.Consumer<List<ByteBuffer>> {
    private final AsyncBody.Consumer<List<ByteBuffer>> reader;
    private final boolean watch;
    private final String what;
    private ReadBudget.@Nullable Share share;
    private long held;
    private long heldSince;

    Reply(AsyncBody.Consumer<List<ByteBuffer>> reader, boolean watch) {
      this.reader = reader;
      this.watch = watch;
      this.what = watch ? "an event of a watch" : "its reply";
    }

    @Override
    public void consume(List<ByteBuffer> buffers, AsyncBody body) throws Exception {
      for (ByteBuffer buffer : buffers) {
        int start = buffer.position();
        for (int i = start; watch && i < buffer.limit(); i++) {
          if (buffer.get(i) == '\n') {
            hold(held + i - start, body);
            hold(0, body);
            start = i + 1;
          }
        }
        hold(held + buffer.limit() - start, body);
      }
      if (!body.done().isCompletedExceptionally()) {
        reader.consume(buffers, body);
      }
    }

    @Override
    public <U> U unwrap(Class<U> target) {
      return reader.unwrap(target);
    }

    private void hold(long bytes, AsyncBody body) {
      if (held == 0) {
        heldSince = System.nanoTime();
      } else if (watch && limits.isOver(Limit.API_TIME, heldSince)) {
        stop(body, limits.passed(Limit.API_TIME, what));
      }
      held = bytes;
      if (share == null
          && bytes > Math.min(UNCOUNTED_BYTES, limits.amount(Limit.API_REPLY_BYTES))) {
        ReadBudget.Share opened =
            limits
                .budget(Limit.API_REPLY_BYTES)
                .open(ReplyLimits.this, what, why -> stop(body, why));
        var unused = body.done().whenComplete((done, failure) -> opened.close());
        share = opened;
      }
      if (share != null) {
        share.hold(bytes);
      }
    }
  }
}
