package dev.slipway.pools.probe;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.model.kinds.pool.PoolHealthCheck.Tcp;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.util.concurrent.Promise;

/** The types {@code tcp} and {@code ssl}. */
final class TcpProbeHandler extends ProbeHandler {
  private final String request;
  private final String response;
  private int matched;

  TcpProbeHandler(ProbeRequest probe, Tcp options, Promise<ProbeResult> outcome) {
    super(probe, outcome);
    this.request = requireNonNullElse(options.request(), "");
    this.response = requireNonNullElse(options.response(), "");
  }

  @Override
  void ask(Channel channel) {
    ChannelFuture sent =
        request.isEmpty()
            ? channel.newSucceededFuture()
            : channel.writeAndFlush(Unpooled.copiedBuffer(request, US_ASCII));
    mustSucceed(sent);
    if (response.isEmpty()) {
      sent.addListener(done -> end(ProbeResult.PASSED));
    }
  }

  @Override
  void read(Object message) {
    ByteBuf bytes = (ByteBuf) message;
    while (bytes.isReadable() && matched < response.length()) {
      if (bytes.readByte() != response.charAt(matched++)) {
        end(ProbeResult.failed("its answer is not the expected response"));
      } else if (matched == response.length()) {
        end(ProbeResult.PASSED);
      }
    }
  }
}
