package dev.slipway.pools.probe;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.slipway.model.Durations;
import dev.slipway.model.kinds.pool.PoolHealthCheck;
import dev.slipway.model.kinds.pool.PoolHealthCheck.Grpc;
import dev.slipway.model.kinds.pool.PoolHealthCheck.Http;
import dev.slipway.model.kinds.pool.PoolHealthCheck.ProxyHeader;
import dev.slipway.model.kinds.pool.PoolHealthCheck.Tcp;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.net.BindException;
import java.net.ConnectException;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.net.NoRouteToHostException;
import java.net.SocketException;
import java.time.Duration;
import java.util.function.Consumer;

/** Runs single probes. Each opens a connection, so a member that takes no new ones fails. */
final class ProbeClient {
  private static final ChannelFactory<Channel> SOCKETS = NioSocketChannel::new;

  /** A timer that is this late shows that Slipway stood still, and not the member. */
  private static final long STALL_NANOS = Duration.ofSeconds(1).toNanos();

  private final ProbeTls tls = new ProbeTls();

  /** Returns at once. The listener is called once, on the loop. */
  void probe(ProbeRequest probe, Duration timeout, EventLoop loop, Consumer<ProbeResult> listener) {
    Promise<ProbeResult> outcome = loop.newPromise();
    long deadline = System.nanoTime() + timeout.toNanos();
    Runnable giveUp = () -> outcome.trySuccess(timedOut(timeout, deadline));
    Future<?> timer = loop.schedule(giveUp, timeout.toNanos(), NANOSECONDS);
    ChannelFuture connecting =
        new Bootstrap()
            .group(loop)
            .channelFactory(SOCKETS)
            .disableResolver()
            .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, 0)
            .handler(onceConnected(probe, outcome))
            .connect(probe.endpoint());
    connecting.addListener(
        done -> {
          if (!done.isSuccess()) {
            outcome.trySuccess(unconnected(probe, done.cause()));
          }
        });
    outcome.addListener(
        done -> {
          timer.cancel(false);
          // Later, so that no codec is closed in the middle of its own call.
          loop.execute(() -> close(connecting.channel()));
          if (outcome.getNow().kind() == ProbeResult.Kind.FAILED
              && tls.changesOver(probe, connecting.channel().pipeline().get(SslHandler.class))) {
            probe(probe, timeout, loop, listener);
          } else {
            listener.accept(outcome.getNow());
          }
        });
  }

  /** Builds the pipeline only then, or TLS could get its hello in ahead of the PROXY header. */
  private ChannelHandler onceConnected(ProbeRequest probe, Promise<ProbeResult> outcome) {
    return new ChannelInboundHandlerAdapter() {
      @Override
      public void channelActive(ChannelHandlerContext context) {
        ProbeHandler handler = handler(probe, outcome);
        if (probe.options().proxyHeader() == ProxyHeader.PROXY_V1) {
          handler.mustSucceed(context.writeAndFlush(proxyHeader(context.channel())));
        }
        ChannelPipeline pipeline = context.pipeline();
        if (probe.type().tls()) {
          pipeline.addLast(tls.handler(probe, context.alloc()));
        }
        handler.addCodec(pipeline);
        pipeline.addLast(handler);
        context.fireChannelActive();
      }
    };
  }

  private static ByteBuf proxyHeader(Channel channel) {
    InetSocketAddress from = (InetSocketAddress) channel.localAddress();
    InetSocketAddress to = (InetSocketAddress) channel.remoteAddress();
    String line =
        "PROXY %s %s %s %s %s\r\n"
            .formatted(
                to.getAddress() instanceof Inet6Address ? "TCP6" : "TCP4",
                NetUtil.toAddressString(from.getAddress()),
                NetUtil.toAddressString(to.getAddress()),
                from.getPort(),
                to.getPort());
    return Unpooled.copiedBuffer(line, US_ASCII);
  }

  private static ProbeHandler handler(ProbeRequest probe, Promise<ProbeResult> outcome) {
    if (probe.options() instanceof Http web) {
      return probe.type() == PoolHealthCheck.Type.HTTP2
          ? new Http2ProbeHandler(probe, web, outcome)
          : new HttpProbeHandler(probe, web, outcome);
    }
    return probe.options() instanceof Grpc call
        ? new GrpcProbeHandler(probe, call, outcome)
        : new TcpProbeHandler(probe, (Tcp) probe.options(), outcome);
  }

  private static void close(Channel channel) {
    if (channel.isRegistered()) {
      var unused = channel.close();
    }
  }

  private static ProbeResult timedOut(Duration timeout, long deadline) {
    return System.nanoTime() - deadline > STALL_NANOS
        ? ProbeResult.inconclusive("Slipway is overloaded or was paused")
        : ProbeResult.failed("it does not answer within " + Durations.format(timeout));
  }

  private static ProbeResult unconnected(ProbeRequest probe, Throwable cause) {
    if (cause instanceof ConnectException) {
      return ProbeResult.failed("port " + probe.endpoint().getPort() + " takes no connection");
    }
    if (cause instanceof NoRouteToHostException) {
      return ProbeResult.failed(probe.address() + " cannot be reached");
    }
    return ProbeResult.inconclusive(
        cause instanceof SocketException && !(cause.getCause() instanceof BindException)
            ? "Slipway has no route to " + probe.address()
            : "Slipway cannot open a socket; check its limits on files and ports");
  }
}
