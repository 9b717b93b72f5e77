// In the commands this is a bundle of its own, so that only those who have a proxy wait for Node to parse it.
export { HttpProxyAgent } from "http-proxy-agent";
export { HttpsProxyAgent } from "https-proxy-agent";
export { SocksProxyAgent } from "socks-proxy-agent";
