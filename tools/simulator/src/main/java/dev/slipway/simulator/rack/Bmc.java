package dev.slipway.simulator.rack;

import dev.slipway.simulator.config.TalosImage;
import java.time.Duration;

/** What Metal3 can do to a server from outside. Every step is safe to repeat. */
public final class Bmc {
  private final Rack rack;

  public Bmc(Rack rack) {
    this.rack = rack;
  }

  public void power(String host, boolean on) {
    rack.change(
        locked -> {
          RackServer server = locked.state().server(host);
          if (on) {
            powerOn(locked, server);
          } else {
            locked.state().cutPower(server, locked.now());
          }
        });
  }

  /**
   * Boots the server into Ironic's agent, if that is slow, and returns how long the agent still
   * needs to clean it, or else to deploy an image.
   */
  public Duration runAgent(String host, boolean cleans) {
    synchronized (rack) {
      RackServer server = rack.read(locked -> locked.state().server(host));
      Delays delays = rack.read(locked -> locked.state().delaysOf(server));
      Duration needed = cleans ? delays.cleaning() : delays.deployment();
      if (needed.isZero() || (!cleans && server.deployed)) {
        return Duration.ZERO;
      }
      RackServer.Agent running = server.agent;
      if (running != null && running.cleans() == cleans) {
        return rack.read(locked -> Duration.between(locked.now(), running.since().plus(needed)));
      }
      rack.change(
          locked -> {
            locked.state().cutPower(server, locked.now());
            server.poweredOn = !server.faults.contains(HostFault.POWER);
            server.agent = new RackServer.Agent(cleans, locked.now());
          });
      return needed;
    }
  }

  /** Metal3 cleans a new server not when it is registered, but before its first image. */
  public void provide(String host, boolean clean) {
    synchronized (rack) {
      RackServer server = rack.read(locked -> locked.state().server(host));
      if (!server.provided && !server.deployed) {
        tearDown(host, clean);
      }
      rack.change(locked -> server.provided = true);
    }
  }

  /** Writes an image to a disk and boots it. */
  public void deploy(String host, TalosImage image, ConfigDrive drive, String disk) {
    rack.change(
        locked -> {
          RackServer server = locked.state().server(host);
          if (!server.deployed) {
            locked.state().cutPower(server, locked.now());
            eraseData(locked, server, disk, "a new image");
            erase(locked, server, "a new image");
            server.installation = new RackServer.Installation(image, drive, disk);
            server.deployed = true;
            powerOn(locked, server);
          }
        });
  }

  /**
   * Powers the server off. Without cleaning, its disk keeps Talos, which boots again when the power
   * returns.
   */
  public void tearDown(String host, boolean clean) {
    rack.change(
        locked -> {
          RackServer server = locked.state().server(host);
          locked.state().cutPower(server, locked.now());
          server.deployed = false;
          if (clean) {
            server
                .hardware
                .disks()
                .forEach(disk -> eraseData(locked, server, disk.name(), "cleaning"));
            erase(locked, server, "cleaning of all disks");
          }
        });
  }

  public void retire(String host) {
    rack.change(locked -> locked.state().server(host).retired = true);
  }

  private static void powerOn(Rack.Locked locked, RackServer server) {
    if (server.poweredOn || server.faults.contains(HostFault.POWER)) {
      return;
    }
    server.poweredOn = true;
    server.bootsAt = locked.now().plus(BootLifecycle.STEP);
    if (server.bootedBefore) {
      locked.state().record("reboot", server, locked.now(), "power cycle");
    }
  }

  private static void eraseData(Rack.Locked locked, RackServer server, String disk, String cause) {
    if (server.data.remove(disk) != null) {
      locked.state().record("data-erased", server, locked.now(), disk + ", by " + cause);
    }
  }

  private static void erase(Rack.Locked locked, RackServer server, String cause) {
    if (server.installation != null) {
      locked.state().record("wipe", server, locked.now(), cause);
      server.wipe(PendingShutdown.SYSTEM_DISK);
    }
  }
}
