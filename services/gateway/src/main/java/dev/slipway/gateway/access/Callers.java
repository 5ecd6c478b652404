package dev.slipway.gateway.access;

import io.quarkus.vertx.http.runtime.CurrentVertxRequest;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import java.util.Objects;

/** Gives a route the caller of the current HTTP request. */
@Singleton
public class Callers {
  private static final String KEY = Caller.class.getName();

  private final CurrentVertxRequest request;

  Callers(CurrentVertxRequest request) {
    this.request = request;
  }

  public Caller current() {
    return of(request.getCurrent());
  }

  public static Caller of(RoutingContext request) {
    return Objects.requireNonNull(request.<Caller>get(KEY), "an open route has no caller");
  }

  public static void attach(RoutingContext request, Caller caller) {
    request.put(KEY, caller);
  }
}
