package dev.slipway.common.prometheus;

import dev.slipway.process.LimitPassed;
import dev.slipway.process.ReadBudget;
import java.io.ByteArrayOutputStream;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;

/** One reply, which counts against the budget until it is closed. */
final class BoundedBody implements HttpResponse.BodySubscriber<byte[]>, AutoCloseable {
  private final CompletableFuture<byte[]> whole = new CompletableFuture<>();
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final CompletableFuture<Flow.Subscription> subscription = new CompletableFuture<>();
  private final ReadBudget.Share share;

  BoundedBody(ReadBudget budget, String namespace) {
    share = budget.open(namespace, "the reply", this::stop);
  }

  @Override
  public CompletionStage<byte[]> getBody() {
    return whole;
  }

  @Override
  public void onSubscribe(Flow.Subscription given) {
    subscription.complete(given);
    given.request(Long.MAX_VALUE);
  }

  @Override
  public void onNext(List<ByteBuffer> buffers) {
    for (ByteBuffer buffer : buffers) {
      share.hold((long) bytes.size() + buffer.remaining());
      if (whole.isDone()) {
        return;
      }
      byte[] part = new byte[buffer.remaining()];
      buffer.get(part);
      bytes.writeBytes(part);
    }
  }

  @Override
  public void onError(Throwable failure) {
    whole.completeExceptionally(failure);
  }

  @Override
  public void onComplete() {
    whole.complete(bytes.toByteArray());
  }

  @Override
  public void close() {
    share.close();
    whole.cancel(false);
  }

  private void stop(LimitPassed why) {
    whole.completeExceptionally(why);
    var unused = subscription.thenAccept(Flow.Subscription::cancel);
  }
}
