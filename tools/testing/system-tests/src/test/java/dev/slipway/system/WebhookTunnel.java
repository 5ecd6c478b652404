package dev.slipway.system;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Answers on a test API server's egress socket, and lets it reach one port on loopback. */
final class WebhookTunnel implements AutoCloseable {
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final ServerSocketChannel listener;
  private final int port;

  WebhookTunnel(Path socket, int port) throws IOException {
    this.port = port;
    listener =
        ServerSocketChannel.open(StandardProtocolFamily.UNIX)
            .bind(UnixDomainSocketAddress.of(socket));
    threads.execute(this::accept);
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }

  private void accept() {
    try {
      while (true) {
        SocketChannel caller = listener.accept();
        threads.execute(() -> connect(caller));
      }
    } catch (IOException closed) {
      // The test is over.
    }
  }

  private void connect(SocketChannel caller) {
    try (caller) {
      if (head(caller).startsWith("CONNECT 127.0.0.1:" + port + " ")) {
        try (SocketChannel webhook =
            SocketChannel.open(new InetSocketAddress(InetAddress.getLoopbackAddress(), port))) {
          caller.write(US_ASCII.encode("HTTP/1.1 200 OK\r\n\r\n"));
          threads.execute(() -> copy(webhook, caller));
          copy(caller, webhook);
        }
      }
    } catch (IOException refused) {
      // The API server reports that the webhook does not answer.
    }
  }

  private static String head(SocketChannel caller) throws IOException {
    StringBuilder head = new StringBuilder();
    ByteBuffer one = ByteBuffer.allocate(1);
    while (head.indexOf("\r\n\r\n") < 0 && caller.read(one.clear()) > 0) {
      head.append((char) one.get(0));
    }
    return head.toString();
  }

  private static void copy(SocketChannel from, SocketChannel to) {
    ByteBuffer buffer = ByteBuffer.allocate(16_384);
    try (to) {
      while (from.read(buffer.clear()) >= 0) {
        to.write(buffer.flip());
      }
    } catch (IOException ended) {
      // Either side may hang up.
    }
  }
}
