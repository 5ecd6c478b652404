package dev.slipway.pools.probe;

import dev.slipway.model.kinds.pool.PoolHealthCheck.Http;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.ssl.ApplicationProtocolNames;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.Promise;

/** The type {@code http2}, which is always over TLS. */
final class Http2ProbeHandler extends Http2StreamHandler {
  private final String path;
  private final HttpResponseCheck answer;

  Http2ProbeHandler(ProbeRequest probe, Http options, Promise<ProbeResult> outcome) {
    super(probe, outcome);
    this.path = options.requestPath();
    this.answer = new HttpResponseCheck(options, this::end);
  }

  @Override
  void ask(Channel channel) {
    String agreed = channel.pipeline().get(SslHandler.class).engine().getApplicationProtocol();
    if (ApplicationProtocolNames.HTTP_2.equals(agreed)) {
      send(channel, request("GET", path), null);
    } else {
      end(ProbeResult.failed("it does not offer HTTP/2"));
    }
  }

  @Override
  void headers(Http2Headers headers, boolean last) {
    Integer status = headers.getInt(Http2Headers.PseudoHeaderName.STATUS.value());
    if (status != null) {
      answer.status(status);
    }
    data(Unpooled.EMPTY_BUFFER, last);
  }

  @Override
  void data(ByteBuf data, boolean last) {
    answer.body(data, last);
    if (last) {
      end(HttpResponseCheck.NOT_HTTP);
    }
  }
}
