// One trial call over the WebSocket protocol.
import { PcmAudio, RtcAudio } from "./audio.js";

const REFUSALS = {
  NotAllowedError: "The microphone is blocked. Allow it in the address bar, or type instead.",
  NotFoundError: "No microphone was found. You can type instead.",
};

let rtcFailed = false;

export class Connection {
  #socket;
  #microphone;
  #audio;
  #closed = false;

  /** `listener` gets the server's messages, and last of all `{ type: "closed" }`. */
  constructor(path, listener) {
    this.url = `${location.origin.replace(/^http/, "ws")}${path}`;
    this.listener = listener;
  }

  async start(request, voice, stunServers) {
    try {
      if (voice) {
        if (!navigator.mediaDevices)
          throw new Error("Browsers allow the microphone only on HTTPS or localhost.");
        // The engine knows the caller by their level, which gain control would change from turn to turn.
        const audio = { echoCancellation: true, autoGainControl: false, channelCount: 1 };
        this.#microphone = await navigator.mediaDevices.getUserMedia({ audio });
        this.#audio =
          window.RTCPeerConnection && !rtcFailed
            ? new RtcAudio(this.#microphone, stunServers)
            : new PcmAudio(this.#microphone);
      }
      await this.#open(request);
    } catch (error) {
      this.#fail(error);
    }
  }

  send(message) {
    if (this.#socket?.readyState !== WebSocket.OPEN) return;
    this.#socket.send(message instanceof ArrayBuffer ? message : JSON.stringify(message));
  }

  mute(on) {
    this.#microphone.getAudioTracks()[0].enabled = !on;
  }

  hangUp() {
    if (this.#socket?.readyState === WebSocket.OPEN) this.send({ type: "hangup" });
    else this.close();
  }

  close() {
    this.#microphone?.getTracks().forEach((track) => track.stop());
    this.#drop();
    if (!this.#closed) this.listener({ type: "closed" });
    this.#closed = true;
  }

  #drop() {
    this.#audio?.close();
    if (this.#socket) Object.assign(this.#socket, { onmessage: null, onclose: null }).close();
  }

  #fail(error) {
    if (!this.#closed) this.listener({ type: "error", detail: REFUSALS[error.name] ?? error.message });
    this.close();
  }

  async #open(request) {
    const audio = this.#audio;
    const sdp = await audio?.offer();
    if (this.#closed) return this.close();
    const socket = (this.#socket = Object.assign(new WebSocket(this.url), { binaryType: "arraybuffer" }));
    socket.onopen = () => this.send({ type: "start", ...request, mode: audio?.mode ?? "text", sdp });
    socket.onclose = () => this.close();
    socket.onmessage = ({ data }) => {
      if (data instanceof ArrayBuffer) return audio.receive(data);
      const message = JSON.parse(data);
      if (message.type === "clear") audio.receive(null);
      else if (message.type === "started" && audio)
        this.#connect(request, message).catch((error) => this.#fail(error));
      else this.listener(message);
    };
  }

  /** Where UDP cannot get through, as in most containers, this call and later ones use the socket. */
  async #connect(request, started) {
    if (await this.#audio.accept(started.sdp, (bytes) => this.send(bytes))) {
      this.listener({ ...started, mode: this.#audio.mode });
    } else if (!this.#closed) {
      rtcFailed = true;
      const dropped = new Promise((resolve) => this.#socket.addEventListener("close", resolve));
      Object.assign(this.#socket, { onmessage: null, onclose: null });
      this.send({ type: "hangup" });
      await dropped; // The server closes it once the line is free again.
      this.#audio.close();
      if (this.#closed) return;
      this.#audio = new PcmAudio(this.#microphone);
      await this.#open(request);
    }
  }
}
