package dev.slipway.pools.probe;

import dev.slipway.model.kinds.pool.PoolHealthCheck.Http;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.concurrent.Promise;

/** The types {@code http} and {@code https}. */
final class HttpProbeHandler extends ProbeHandler {
  private static final int LONGEST_LINE = 4096;
  private static final int LONGEST_HEADERS = 65_536;

  private final String path;
  private final HttpResponseCheck answer;

  HttpProbeHandler(ProbeRequest probe, Http options, Promise<ProbeResult> outcome) {
    super(probe, outcome);
    this.path = options.requestPath();
    this.answer = new HttpResponseCheck(options, this::end);
  }

  @Override
  void addCodec(ChannelPipeline pipeline) {
    pipeline.addLast(new HttpClientCodec(LONGEST_LINE, LONGEST_HEADERS, LONGEST_LINE));
  }

  @Override
  void ask(Channel channel) {
    HttpRequest request =
        new DefaultFullHttpRequest(
            HttpVersion.HTTP_1_1, HttpMethod.GET, path, Unpooled.EMPTY_BUFFER);
    request
        .headers()
        .set(HttpHeaderNames.HOST, probe.authority())
        .set(HttpHeaderNames.USER_AGENT, ProbeRequest.USER_AGENT)
        .set(HttpHeaderNames.CONNECTION, HttpHeaderValues.CLOSE);
    mustSucceed(channel.writeAndFlush(request));
  }

  @Override
  void read(Object message) {
    if (!(message instanceof HttpObject part) || part.decoderResult().isFailure()) {
      end(HttpResponseCheck.NOT_HTTP);
      return;
    }
    if (part instanceof HttpResponse head) {
      answer.status(head.status().code());
    }
    if (part instanceof HttpContent body) {
      answer.body(body.content(), body instanceof LastHttpContent);
    }
  }
}
