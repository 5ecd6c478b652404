package dev.slipway.pools.probe;

import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnknownFieldSet;
import dev.slipway.model.kinds.pool.PoolHealthCheck;
import dev.slipway.model.kinds.pool.PoolHealthCheck.Grpc;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.util.concurrent.Promise;
import java.util.List;

/**
 * The type {@code grpc}. A channel of grpc-java would resolve, retry and reconnect by itself, none
 * of which a probe may do, so the one call is made on a bare HTTP/2 stream.
 */
final class GrpcProbeHandler extends Http2StreamHandler {
  private static final ProbeResult NOT_GRPC =
      ProbeResult.failed("its answer is not a gRPC health status");

  /** A message follows a flag for compression and its length. */
  private static final int PREFIX = 5;

  /** The request's {@code service}, and the response's {@code status}. */
  private static final int ONLY_FIELD = 1;

  private static final long SERVING = 1;
  private static final int OK = 0;
  private static final int NOT_FOUND = 5;
  private static final int UNIMPLEMENTED = 12;

  private final String service;
  private ByteString answer = ByteString.EMPTY;

  GrpcProbeHandler(ProbeRequest probe, Grpc options, Promise<ProbeResult> outcome) {
    super(probe, outcome);
    this.service = requireNonNullElse(options.serviceName(), "");
  }

  @Override
  void ask(Channel channel) {
    byte[] message =
        UnknownFieldSet.newBuilder()
            .addField(
                ONLY_FIELD,
                UnknownFieldSet.Field.newBuilder()
                    .addLengthDelimited(ByteString.copyFromUtf8(service))
                    .build())
            .build()
            .toByteArray();
    send(
        channel,
        request("POST", "/grpc.health.v1.Health/Check")
            .set("content-type", "application/grpc")
            .set("te", "trailers"),
        Unpooled.buffer().writeBoolean(false).writeInt(message.length).writeBytes(message));
  }

  @Override
  void data(ByteBuf data, boolean last) {
    if (last || answer.size() + data.readableBytes() > PoolHealthCheck.LONGEST_TEXT) {
      end(NOT_GRPC);
    } else {
      answer = answer.concat(ByteString.copyFrom(ByteBufUtil.getBytes(data)));
    }
  }

  @Override
  void headers(Http2Headers headers, boolean last) {
    if (last) {
      Integer status = headers.getInt("grpc-status");
      end(status == null ? NOT_GRPC : judge(status));
    }
  }

  private ProbeResult judge(int status) {
    return switch (status) {
      case OK -> judgeAnswer();
      case NOT_FOUND -> ProbeResult.failed("it does not know the service");
      case UNIMPLEMENTED -> ProbeResult.failed("it has no gRPC health service");
      default -> ProbeResult.failed("it answers with gRPC status " + status);
    };
  }

  private ProbeResult judgeAnswer() {
    if (answer.size() < PREFIX) {
      return NOT_GRPC;
    }
    try {
      List<Long> status =
          UnknownFieldSet.parseFrom(answer.substring(PREFIX)).getField(ONLY_FIELD).getVarintList();
      return status.equals(List.of(SERVING))
          ? ProbeResult.PASSED
          : ProbeResult.failed("it is not serving");
    } catch (InvalidProtocolBufferException e) {
      return NOT_GRPC;
    }
  }
}
