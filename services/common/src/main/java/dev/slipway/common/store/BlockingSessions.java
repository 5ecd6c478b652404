package dev.slipway.common.store;

import dev.slipway.process.Threads;
import io.quarkus.vertx.core.runtime.context.VertxContextSafetyToggle;
import io.smallrye.common.vertx.VertxContext;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.impl.VertxInternal;
import io.vertx.pgclient.PgException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.hibernate.reactive.mutiny.Mutiny;

/**
 * The one bridge between Hibernate Reactive and code that blocks. A session belongs to a Vert.x
 * context, while git, Helm and fabric8 block. So the session stays on its event loop, and the
 * calling thread hands it one step at a time.
 */
record BlockingSessions(Mutiny.SessionFactory factory, Vertx vertx) {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  /** A session in an open transaction. */
  record Session(Context context, Mutiny.StatelessSession session) {
    <T> T run(Function<Mutiny.StatelessSession, Uni<T>> step) {
      return await(subscribe(context, () -> step.apply(session)));
    }
  }

  /** Commits if the work returns, and rolls back if it throws. */
  <T> T inTransaction(Function<Session, T> work) {
    Context context =
        VertxContext.createNewDuplicatedContext(((VertxInternal) vertx).createEventLoopContext());
    VertxContextSafetyToggle.setContextSafe(context, true);
    CompletableFuture<Mutiny.StatelessSession> opened = new CompletableFuture<>();
    CompletableFuture<Boolean> finished = new CompletableFuture<>();
    CompletableFuture<Boolean> committed =
        subscribe(
            context,
            () ->
                factory.withStatelessTransaction(
                    session -> {
                      opened.complete(session);
                      return Uni.createFrom()
                          .completionStage(finished)
                          .emitOn(task -> context.runOnContext(ignored -> task.run()));
                    }));
    var unused = committed.exceptionally(opened::completeExceptionally);
    try {
      T result = work.apply(new Session(context, await(opened)));
      finished.complete(true);
      await(committed);
      return result;
    } finally {
      finished.completeExceptionally(new IllegalStateException("rolled back"));
    }
  }

  private static <T> CompletableFuture<T> subscribe(
      Context context, Supplier<Uni<? extends T>> step) {
    CompletableFuture<T> result = new CompletableFuture<>();
    context.runOnContext(
        ignored ->
            Uni.createFrom()
                .deferred(step)
                .subscribe()
                .with(result::complete, result::completeExceptionally));
    return result;
  }

  private static <T> T await(CompletableFuture<T> future) {
    try {
      return Threads.resultOf(future, PATIENCE, "PostgreSQL");
    } catch (RuntimeException e) {
      if (causedByData(e)) {
        throw new IllegalArgumentException("the database cannot hold this value");
      }
      throw new StoreUnavailable(e);
    }
  }

  /** SQLSTATE classes 22 and 54: no retry will help, so nobody may wait for one. */
  private static boolean causedByData(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      String state =
          cause instanceof PgException refusal
              ? refusal.getSqlState()
              : cause instanceof SQLException wrapped ? wrapped.getSQLState() : null;
      if (state != null) {
        return state.startsWith("22") || state.startsWith("54");
      }
    }
    return false;
  }
}
