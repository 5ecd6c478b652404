package dev.slipway.common.prometheus;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;

/**
 * Queries to one server. No call blocks, and each future completes within the timeout, never
 * exceptionally. A controller may join one, or hand it its waker and return.
 */
public interface PrometheusClient {
  /** Evaluates at one time. A range selector, such as {@code up[1m]}, gives the raw samples. */
  CompletableFuture<QueryResult> instant(String query, Instant time);

  /** Evaluates at each step from the start to the end. */
  CompletableFuture<QueryResult> range(String query, Instant start, Instant end, Duration step);

  /** Gives this answer to every query. */
  static PrometheusClient failing(QueryResult.Failed failure) {
    return new PrometheusClient() {
      @Override
      public CompletableFuture<QueryResult> instant(String query, Instant time) {
        return CompletableFuture.completedFuture(failure);
      }

      @Override
      public CompletableFuture<QueryResult> range(
          String query, Instant start, Instant end, Duration step) {
        return CompletableFuture.completedFuture(failure);
      }
    };
  }
}
