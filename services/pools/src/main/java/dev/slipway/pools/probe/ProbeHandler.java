package dev.slipway.pools.probe;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.netty.util.ReferenceCountUtil;
import io.netty.util.concurrent.Promise;
import javax.net.ssl.SSLException;

/** Sends one probe and judges the response, on a connection of its own. The first result counts. */
abstract class ProbeHandler extends ChannelInboundHandlerAdapter {
  private static final ProbeResult NO_TLS = ProbeResult.failed("the TLS handshake fails");
  private static final ProbeResult CLOSED = ProbeResult.failed("it closes the connection early");

  final ProbeRequest probe;
  private final Promise<ProbeResult> outcome;

  ProbeHandler(ProbeRequest probe, Promise<ProbeResult> outcome) {
    this.probe = probe;
    this.outcome = outcome;
  }

  /** Adds the protocol's codec ahead of this handler. */
  void addCodec(ChannelPipeline pipeline) {}

  /** Called once the connection is open, and any TLS handshake is done. */
  abstract void ask(Channel channel);

  /** Called with what the codec passes on. The message is released afterwards. */
  void read(Object message) {}

  final void end(ProbeResult result) {
    outcome.trySuccess(result);
  }

  final void mustSucceed(ChannelFuture write) {
    write.addListener(
        done -> {
          if (!done.isSuccess()) {
            end(CLOSED);
          }
        });
  }

  @Override
  public final void channelActive(ChannelHandlerContext context) {
    if (!probe.type().tls()) {
      ask(context.channel());
    }
  }

  @Override
  public final void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof SslHandshakeCompletionEvent handshake) {
      if (handshake.isSuccess()) {
        ask(context.channel());
      } else {
        end(NO_TLS);
      }
    }
  }

  @Override
  public final void channelRead(ChannelHandlerContext context, Object message) {
    try {
      read(message);
    } finally {
      ReferenceCountUtil.release(message);
    }
  }

  @Override
  public final void channelInactive(ChannelHandlerContext context) {
    end(CLOSED);
  }

  // A reset and an orderly close race each other, so they read the same.
  @Override
  public final void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    end(cause.getCause() instanceof SSLException ? NO_TLS : CLOSED);
  }
}
