package dev.slipway.pools.probe;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.model.kinds.pool.PoolHealthCheck;
import dev.slipway.model.kinds.pool.PoolHealthCheck.Http;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;

/** The request that probes one member, and its address. */
record ProbeRequest(
    PoolHealthCheck.Type type, PoolHealthCheck.Options options, InetSocketAddress endpoint) {
  static final String USER_AGENT = "slipway-probe";

  /** The member's IP address. */
  String address() {
    return NetUtil.toAddressString(endpoint.getAddress());
  }

  /** For the {@code Host} header. */
  String authority() {
    String address = address();
    return requireNonNullElse(
        options instanceof Http web ? web.host() : null,
        address.contains(":") ? "[" + address + "]" : address);
  }
}
