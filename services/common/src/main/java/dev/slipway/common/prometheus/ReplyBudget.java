package dev.slipway.common.prometheus;

import static java.util.Objects.requireNonNull;

import dev.slipway.model.Limits;
import java.io.ByteArrayOutputStream;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The memory that the replies to one namespace may take: a limit for each, and four times that for
 * all at once, since a namespace decides how many queries it has under way.
 */
final class ReplyBudget {
  /** This much of a reply is not counted, so that ordinary replies pass beside endless ones. */
  static final int SMALL = 256 * 1024;

  private static final int REPLIES_AT_ONCE = 4;

  private final int largest;
  private final AtomicLong held = new AtomicLong();

  ReplyBudget(int largest) {
    this.largest = largest;
  }

  Body newBody() {
    return new Body();
  }

  /** A reply has outgrown a limit, which the message names. */
  static final class Exceeded extends RuntimeException {
    private static final long serialVersionUID = 1;

    Exceeded(String what, long limit) {
      super(what + " larger than the limit of " + Limits.size(limit));
    }
  }

  /** One reply. It counts against the budget until it is released. */
  final class Body implements HttpResponse.BodySubscriber<byte[]> {
    private final CompletableFuture<byte[]> whole = new CompletableFuture<>();
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private Flow.@Nullable Subscription subscription;
    private long counted;
    private boolean released;

    @Override
    public CompletionStage<byte[]> getBody() {
      return whole;
    }

    @Override
    public void onSubscribe(Flow.Subscription given) {
      subscription = given;
      given.request(Long.MAX_VALUE);
    }

    @Override
    public void onNext(List<ByteBuffer> buffers) {
      try {
        buffers.forEach(this::take);
      } catch (Exceeded e) {
        whole.completeExceptionally(e);
        requireNonNull(subscription).cancel();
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

    synchronized void release() {
      released = true;
      held.addAndGet(-counted);
      counted = 0;
    }

    private synchronized void take(ByteBuffer buffer) {
      if (released) {
        return;
      }
      long size = (long) bytes.size() + buffer.remaining();
      if (size > largest) {
        throw new Exceeded("the reply is", largest);
      }
      if (size > SMALL) {
        counted += buffer.remaining();
        if (held.addAndGet(buffer.remaining()) > (long) REPLIES_AT_ONCE * largest) {
          throw new Exceeded(
              "the namespace's replies are together", (long) REPLIES_AT_ONCE * largest);
        }
      }
      byte[] part = new byte[buffer.remaining()];
      buffer.get(part);
      bytes.writeBytes(part);
    }
  }
}
