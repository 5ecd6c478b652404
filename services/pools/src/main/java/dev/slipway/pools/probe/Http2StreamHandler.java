package dev.slipway.pools.probe;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.Http2ConnectionEncoder;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.netty.handler.codec.http2.Http2ConnectionHandlerBuilder;
import io.netty.handler.codec.http2.Http2FrameAdapter;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2Settings;
import io.netty.util.concurrent.Promise;
import org.jspecify.annotations.Nullable;

/** A probe on one stream of HTTP/2. */
abstract class Http2StreamHandler extends ProbeHandler {
  private static final int FIRST_STREAM = 1;

  Http2StreamHandler(ProbeRequest probe, Promise<ProbeResult> outcome) {
    super(probe, outcome);
  }

  /** Called with the headers, and again with any trailers. */
  abstract void headers(Http2Headers headers, boolean last);

  abstract void data(ByteBuf data, boolean last);

  @Override
  final void addCodec(ChannelPipeline pipeline) {
    pipeline.addLast(
        new Http2ConnectionHandlerBuilder()
            .server(false)
            .initialSettings(new Http2Settings().pushEnabled(false).maxHeaderListSize(65_536))
            .gracefulShutdownTimeoutMillis(0)
            .frameListener(new Frames())
            .build());
  }

  final Http2Headers request(String method, String path) {
    return new DefaultHttp2Headers()
        .method(method)
        .scheme(probe.type().tls() ? "https" : "http")
        .authority(probe.authority())
        .path(path)
        .set("user-agent", ProbeRequest.USER_AGENT);
  }

  final void send(Channel channel, Http2Headers headers, @Nullable ByteBuf body) {
    ChannelHandlerContext codec = channel.pipeline().context(Http2ConnectionHandler.class);
    Http2ConnectionEncoder encoder = ((Http2ConnectionHandler) codec.handler()).encoder();
    mustSucceed(
        encoder.writeHeaders(codec, FIRST_STREAM, headers, 0, body == null, codec.newPromise()));
    if (body != null) {
      mustSucceed(encoder.writeData(codec, FIRST_STREAM, body, 0, true, codec.newPromise()));
    }
    channel.flush();
  }

  private final class Frames extends Http2FrameAdapter {
    @Override
    public void onHeadersRead(
        ChannelHandlerContext context,
        int stream,
        Http2Headers headers,
        int dependency,
        short weight,
        boolean exclusive,
        int padding,
        boolean last) {
      headers(headers, last);
    }

    @Override
    public int onDataRead(
        ChannelHandlerContext context, int stream, ByteBuf data, int padding, boolean last) {
      int consumed = data.readableBytes() + padding;
      data(data, last);
      return consumed;
    }

    @Override
    public void onRstStreamRead(ChannelHandlerContext context, int stream, long code) {
      end(ProbeResult.failed("it resets the stream"));
    }
  }
}
