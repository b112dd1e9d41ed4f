// These keep Next.js from asking the network about upgrades, and from writing notes in the project.
export default { agentRules: false, experimental: { agentUpgrade: false } };
