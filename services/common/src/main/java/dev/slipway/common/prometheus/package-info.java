/**
 * Queries to Prometheus and to servers with its API. Start at {@link
 * dev.slipway.common.prometheus.PrometheusClients}.
 */
@NullMarked
package dev.slipway.common.prometheus;

import org.jspecify.annotations.NullMarked;
