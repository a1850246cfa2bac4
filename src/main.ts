import { mount } from "svelte";
import App from "./app/App.svelte";
import "./design/base.css";
import { followTheme } from "./settings/theme.svelte";

followTheme();
mount(App, { target: document.body });
