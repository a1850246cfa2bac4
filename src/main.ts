import { mount } from "svelte";
import App from "./app/App.svelte";
import "./design/base.css";

mount(App, { target: document.body });
