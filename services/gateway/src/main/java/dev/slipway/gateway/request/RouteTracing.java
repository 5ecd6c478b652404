package dev.slipway.gateway.request;

import dev.slipway.common.trace.TraceParent;
import dev.slipway.common.trace.Traces;
import io.quarkus.vertx.http.runtime.CurrentVertxRequest;
import io.smallrye.mutiny.unchecked.Unchecked;
import jakarta.annotation.Priority;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InvocationContext;

/** Runs a {@link Traced} route in its span. */
@Traced
@Interceptor
@Priority(Interceptor.Priority.APPLICATION)
class RouteTracing {
  private final Traces traces;
  private final CurrentVertxRequest request;

  RouteTracing(Traces traces, CurrentVertxRequest request) {
    this.traces = traces;
    this.request = request;
  }

  @AroundInvoke
  Object trace(InvocationContext route) {
    return traces.within(
        "gateway",
        "admit " + route.getMethod().getName(),
        request.getCurrent().request().getHeader(TraceParent.NAME),
        Unchecked.supplier(route::proceed));
  }
}
