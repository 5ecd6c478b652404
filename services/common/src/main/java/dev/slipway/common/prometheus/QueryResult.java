package dev.slipway.common.prometheus;

import dev.slipway.model.ConditionReason;
import java.util.List;

/** What a query came to. */
public sealed interface QueryResult {
  /** The series, which may be none. Each has a sample. */
  record Data(List<Series> series) implements QueryResult {}

  /** The message holds no credential, and is fit for a status. */
  record Failed(Cause cause, String message) implements QueryResult {}

  /** Why there is nothing to go by. */
  enum Cause implements ConditionReason {
    NOT_CONFIGURED(
        "NoPrometheus", "Set prometheus.url in the spec, or SLIPWAY_PROMETHEUS_URL for Slipway."),
    NOT_SERVED(
        "PrometheusNotAllowed",
        "Name a Prometheus of your own in prometheus.url, or have the namespace listed in SLIPWAY_PROMETHEUS_NAMESPACES."),
    BAD_CREDENTIALS("BadCredentials", "Mend the Secret that prometheus.secretRef names."),
    UNREACHABLE("PrometheusUnreachable", "Check that Prometheus runs, and its URL."),
    TLS(
        "PrometheusTlsFailed",
        "Check ca.crt, tls.crt and tls.key in the Secret that prometheus.secretRef names."),
    TIMEOUT("PrometheusTimeout", "Check Prometheus' load, or raise prometheus.timeout."),
    DENIED("PrometheusDenied", "Check prometheus.secretRef and prometheus.tenant."),
    BAD_QUERY("BadQuery", "Mend the query."),
    SERVER_ERROR("PrometheusError", "Prometheus' log says more."),
    BAD_REPLY("BadReply", "Check that the URL is the one under which /api/v1/query is served."),
    TOO_LARGE("ReplyTooLarge", "Narrow the query."),
    PARTIAL("PartialResult", "Check the stores behind Prometheus."),
    EMPTY("EmptyResult", "Check the query's labels, and that its range covers two scrapes."),
    SEVERAL_SERIES("SeveralSeries", "Aggregate the query to one series, as with sum or max."),
    NAN("NotANumber", "A ratio or a quantile of no requests is NaN: check that there is traffic."),
    INFINITE("Infinite", "Check the query for a division by zero."),
    STALE("StaleData", "Check that the targets are scraped, and more often than they are read.");

    private final String reason;
    private final String advice;

    Cause(String reason, String advice) {
      this.reason = reason;
      this.advice = advice;
    }

    @Override
    public String wireName() {
      return reason;
    }

    @Override
    public String advice() {
      return advice;
    }
  }

  /** Narrows data to one series whose last value is finite, or says why it is not that. */
  default QueryResult single() {
    if (!(this instanceof Data data)) {
      return this;
    }
    if (data.series().isEmpty()) {
      return new Failed(Cause.EMPTY, "the query's result is empty");
    }
    if (data.series().size() > 1) {
      return new Failed(
          Cause.SEVERAL_SERIES, "the query gives " + data.series().size() + " series, not one");
    }
    double value = data.series().get(0).last().value();
    if (Double.isNaN(value)) {
      return new Failed(Cause.NAN, "the query gives NaN");
    }
    return Double.isInfinite(value)
        ? new Failed(Cause.INFINITE, "the query gives an infinity")
        : this;
  }
}
