import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";

/** Passes TCP on to the server at a URL, and fails as a tunnel does. */
export async function startRelay(url: string) {
  const { protocol, hostname, port } = new URL(url);
  const sockets: Socket[] = [];
  // Either end may hang up at any time, which is no fault of the relay's.
  const tracked = (socket: Socket) => (sockets.push(socket), socket.on("error", () => {}));
  const passOn = (socket: Socket) => void socket.pipe(tracked(connect(Number(port || 443), hostname))).pipe(socket);
  let accept = passOn;
  const server = createServer((socket) => accept(tracked(socket)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    origin: `${protocol}//127.0.0.1:${server.address().port}`,
    /** Connections stay open, and nothing passes through them ever again. */
    fallSilent() {
      accept = () => {};
      for (const socket of sockets) socket.unpipe();
    },
    /** Hangs up, and gives each new request this answer. */
    answer(text: string) {
      accept = (socket) => void socket.once("data", () => socket.end(text));
      for (const socket of sockets.splice(0)) socket.destroy();
    },
    /** New connections work again. */
    mend: () => void (accept = passOn),
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
